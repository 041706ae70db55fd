package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Sets a relation's grants and comments in one transaction. */
record Annotator(Session session, Place place) {
    private record Grant(String privilege, String grantee) {}

    private static final Pattern PRIVILEGE =
            Pattern.compile("SELECT|INSERT|UPDATE|DELETE|TRUNCATE|REFERENCES|TRIGGER|MAINTAIN|ALL");
    private static final String UNKNOWN_ROLE = "42704";

    void apply(Annotations annotations) throws SQLException {
        Existing existing = Existing.find(session, place, Publisher.beginLocked(place))
                .orElseThrow(() -> PostgresErrors.tableNotFound(place.address()));
        StringJoiner sql = new StringJoiner(";");
        if (!annotations.grants().isEmpty()) {
            grants(existing, annotations.grants(), sql);
        }
        if (annotations.comment() != null) {
            sql.add("COMMENT ON " + Existing.noun(existing.kind()) + " " + place.qualified() + " IS "
                    + Sql.literal(annotations.comment()));
        }
        annotations
                .columnComments()
                .forEach((column, comment) -> sql.add("COMMENT ON COLUMN " + place.qualified() + "."
                        + Sql.NAMING.quote(column) + " IS " + Sql.literal(comment)));
        try {
            session.execute(sql.toString());
        } catch (SQLException failure) {
            if (PostgresErrors.state(failure).equals(UNKNOWN_ROLE)) {
                throw invalid(PostgresErrors.reason(failure), "create the role, or correct the model's grants");
            }
            throw failure;
        }
        session.commit();
    }

    /** The owner and the output's own role keep what they have. In quotes, "public" still means everyone. */
    private void grants(Existing existing, Map<String, List<String>> given, StringJoiner sql) throws SQLException {
        List<Grant> wanted = new ArrayList<>();
        given.forEach((privilege, grantees) -> {
            String word = privilege.strip().toUpperCase(Locale.ROOT).replaceFirst("^ALL +PRIVILEGES$", "ALL");
            if (!PRIVILEGE.matcher(word).matches()) {
                throw invalid(
                        "PostgreSQL has no such privilege on a table: " + privilege, "correct the model's grants");
            }
            grantees.forEach(grantee -> wanted.add(new Grant(word, Databases.storedName(grantee.strip()))));
        });
        List<Grant> present = session.query(
                "SELECT DISTINCT privilege_type, coalesce(rolname, 'public') FROM pg_class c, aclexplode(relacl)"
                        + " LEFT JOIN pg_roles r ON r.oid = grantee WHERE grantee <> relowner"
                        + " AND rolname IS DISTINCT FROM current_user AND c.oid = " + existing.oid(),
                row -> new Grant(row.getString(1), row.getString(2)));
        String on = " ON " + place.qualified();
        for (Grant grant : present) {
            if (!wanted.contains(grant) && !wanted.contains(new Grant("ALL", grant.grantee()))) {
                sql.add("REVOKE " + grant.privilege() + on + " FROM " + Sql.NAMING.quote(grant.grantee()));
            }
        }
        wanted.forEach(
                grant -> sql.add("GRANT " + grant.privilege() + on + " TO " + Sql.NAMING.quote(grant.grantee())));
    }

    private DvtException invalid(String reason, String hint) {
        return new DvtException(
                ErrorCode.INVALID_MODEL_SETTING, "Cannot set the grants of " + place.address() + ", " + reason, hint);
    }
}
