package dev.dvt.connectors.mysql;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Makes a table's grants those that a model states. Grants on its schema or on single columns are left alone. */
record Grants(Session session, Address address, TableName table) {
    /** @param host empty where none was given, as for a role of MariaDB */
    private record Account(String user, String host) {
        boolean is(Account other) {
            return user.equals(other.user) && anyHost(host).equalsIgnoreCase(anyHost(other.host));
        }

        private static String anyHost(String host) {
            return host.isEmpty() ? "%" : host;
        }

        String sql() {
            return TableName.quote(user) + (host.isEmpty() ? "" : "@" + TableName.quote(host));
        }

        /** Takes {@code name}, {@code name@host}, or either with its parts in quotes. */
        static Account parse(String text) {
            int at = text.lastIndexOf('@');
            boolean hasHost = at >= 0 && !text.matches("(['`\"])((?!\\1).)*\\1");
            return hasHost
                    ? new Account(unquote(text.substring(0, at)), unquote(text.substring(at + 1)))
                    : new Account(unquote(text), "");
        }

        private static String unquote(String part) {
            return part.replaceFirst("^(['`\"])(.*)\\1$", "$2");
        }
    }

    private record Grant(String privilege, Account account) {
        boolean covers(Grant other) {
            return account.is(other.account) && (privilege.equals("ALL") || privilege.equals(other.privilege));
        }
    }

    private static final Pattern PRIVILEGE = Pattern.compile(
            "SELECT|INSERT|UPDATE|DELETE|CREATE|DROP|REFERENCES|INDEX|ALTER|TRIGGER|CREATE VIEW|SHOW VIEW|DELETE HISTORY|ALL");
    private static final Set<Integer> NO_SUCH_ACCOUNT = Set.of(1133, 1410, 1470, 1959);

    /** Grants before it revokes, so that an unknown account takes nothing away. The output's own user keeps all. */
    void apply(Map<String, List<String>> given) throws SQLException {
        List<Grant> wanted = wanted(given);
        if (session.dialect().grantCreatesUsers()) {
            session.execute("SET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_CREATE_USER')");
        }
        for (Grant grant : wanted) {
            try {
                session.execute("GRANT " + grant.privilege() + " ON " + table.sql() + " TO "
                        + grant.account().sql());
            } catch (SQLException failure) {
                if (NO_SUCH_ACCOUNT.contains(failure.getErrorCode())) {
                    throw invalid("the server has no such user or role: "
                            + grant.account().sql());
                }
                throw failure;
            }
        }
        Account self = Account.parse(session.texts("SELECT CURRENT_USER()").getFirst());
        for (Grant grant : present()) {
            if (!grant.account().is(self) && wanted.stream().noneMatch(kept -> kept.covers(grant))) {
                session.execute("REVOKE " + grant.privilege() + " ON " + table.sql() + " FROM "
                        + grant.account().sql());
            }
        }
    }

    private List<Grant> wanted(Map<String, List<String>> given) {
        List<Grant> wanted = new ArrayList<>();
        given.forEach((privilege, grantees) -> {
            String words = privilege
                    .strip()
                    .toUpperCase(Locale.ROOT)
                    .replaceAll("\\s+", " ")
                    .replace("ALL PRIVILEGES", "ALL");
            if (!PRIVILEGE.matcher(words).matches()) {
                throw invalid("the server has no such privilege on a table: " + privilege);
            }
            for (String grantee : grantees) {
                Account account = Account.parse(grantee.strip());
                if (account.user().isEmpty()) {
                    throw invalid("a grantee has no name: " + grantee);
                }
                wanted.add(new Grant(words, account));
            }
        });
        return wanted;
    }

    private List<Grant> present() throws SQLException {
        Predicate<TableName> isTable = Catalog.isTable(session, table);
        return session
                .query(
                        "SELECT TABLE_SCHEMA, TABLE_NAME, PRIVILEGE_TYPE, GRANTEE FROM information_schema.TABLE_PRIVILEGES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        row -> Map.entry(
                                new TableName(row.getString(1), row.getString(2)),
                                new Grant(row.getString(3), Account.parse(row.getString(4)))),
                        table.schema(),
                        table.name())
                .stream()
                .filter(found -> isTable.test(found.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    private DvtException invalid(String reason) {
        return new DvtException(
                ErrorCode.INVALID_MODEL_SETTING,
                "Cannot set the grants of " + address + ", " + reason,
                "correct the model's grants; an account is spelled name or name@host");
    }
}
