package dev.dvt.connectors.postgres;

import java.sql.SQLException;
import java.util.List;

/**
 * Something of a table's that its successor takes over.
 *
 * @param early what is built on the staging table while readers still use the old one; may be empty
 * @param late what runs once the successor has the name; may be empty
 * @param required whether the load fails if it no longer applies
 */
record Attachment(String label, String early, String late, boolean required) {
    /** Indexes and constraints are built under stand-in names, as the old table holds theirs until it is dropped. */
    private static final String QUERY = """
            SELECT item.label, item.early, item.late, item.required
            FROM given, pg_class old, pg_class new, LATERAL (SELECT format('%s.%I', old.relnamespace::regnamespace,
                old.relname) AS name, format('%s.%I', new.relnamespace::regnamespace, new.relname) AS staged) t, LATERAL (
                SELECT 1 AS turn, 'NOT NULL on ' || attname AS label,
                    format('ALTER TABLE %s ALTER %I SET NOT NULL', staged, attname) AS early, '' AS late, false AS required
                FROM pg_attribute WHERE attrelid = old.oid AND attnum > 0 AND attnotnull AND NOT attisdropped
              UNION ALL
                SELECT 2, 'constraint ' || conname,
                    format('ALTER TABLE %s ADD CONSTRAINT %I %s', staged, new.relname || '_' || oid, pg_get_constraintdef(oid)),
                    format('ALTER TABLE %1$s RENAME CONSTRAINT %2$I TO %3$I; COMMENT ON CONSTRAINT %3$I ON %1$s IS %4$L',
                        name, new.relname || '_' || oid, conname, obj_description(oid, 'pg_constraint')), false
                FROM pg_constraint WHERE conrelid = old.oid AND contype IN ('p', 'u', 'x', 'c')
              UNION ALL
                SELECT 3, 'index ' || i.relname,
                    format('%s %I ON %s', verb, new.relname || '_' || i.oid, staged)
                        || substr(pg_get_indexdef(i.oid), length(format('%s %I ON %s', verb, i.relname, name)) + 1),
                    format('ALTER INDEX %1$s.%2$I RENAME TO %3$I; COMMENT ON INDEX %1$s.%3$I IS %4$L',
                        i.relnamespace::regnamespace, new.relname || '_' || i.oid, i.relname,
                        obj_description(i.oid, 'pg_class')), false
                FROM pg_index JOIN pg_class i ON i.oid = indexrelid,
                    concat('CREATE ', CASE WHEN indisunique THEN 'UNIQUE ' END, 'INDEX') verb
                WHERE indrelid = old.oid AND indisvalid AND NOT EXISTS (
                    SELECT FROM pg_constraint WHERE conindid = i.oid AND contype IN ('p', 'u', 'x'))
              UNION ALL
                SELECT 4, 'constraint ' || conname, '',
                    format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(oid)), false
                FROM pg_constraint WHERE conrelid = old.oid AND contype = 'f' AND confrelid <> old.oid AND conparentid = 0
              UNION ALL
                SELECT 5, 'the default of ' || attname, '',
                    format('ALTER TABLE %s ALTER %I SET DEFAULT %s', name, attname, pg_get_expr(adbin, adrelid)), false
                FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                WHERE adrelid = old.oid AND attgenerated = ''
              UNION ALL
                SELECT 6, 'trigger ' || tgname, '', format('%s; ALTER TABLE %s %s TRIGGER %I', pg_get_triggerdef(oid), name,
                    CASE tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA'
                        ELSE 'ENABLE' END, tgname), false
                FROM pg_trigger WHERE tgrelid = old.oid AND NOT tgisinternal
              UNION ALL
                SELECT 7, 'policy ' || policyname, '', format('CREATE POLICY %I ON %s AS %s FOR %s TO %s %s %s',
                    policyname, name, permissive, cmd, (SELECT string_agg(quote_ident(role), ',') FROM unnest(roles) role),
                    'USING (' || qual || ')', 'WITH CHECK (' || with_check || ')'), true
                FROM pg_policies WHERE format('%I.%I', schemaname, tablename) = name AND tablename = old.relname
              UNION ALL
                SELECT 8, setting, '', format('ALTER TABLE %s %s', name, setting), true FROM (VALUES
                    (old.relrowsecurity, 'ENABLE ROW LEVEL SECURITY'),
                    (old.relforcerowsecurity, 'FORCE ROW LEVEL SECURITY'),
                    (old.relreplident = 'f', 'REPLICA IDENTITY FULL'),
                    (old.relkind = 'r' AND old.reloptions IS NOT NULL, 'SET (' || array_to_string(old.reloptions, ',') || ')'),
                    (old.relowner <> new.relowner, 'OWNER TO ' || old.relowner::regrole)) settings(applies, setting)
                WHERE applies
              UNION ALL
                SELECT DISTINCT 9, 'the default grants', '', format('REVOKE ALL ON %s FROM %s', name,
                    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), true
                FROM aclexplode(new.relacl) WHERE grantee NOT IN (new.relowner, old.relowner)
              UNION ALL
                SELECT 10, concat('a grant', ' on ' || attname), '', format('GRANT %s ON %s TO %s %s',
                    string_agg(concat(privilege_type, ' (' || quote_ident(attname) || ')'), ','), name,
                    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                    CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), attname IS NULL
                FROM (SELECT NULL::name, old.relacl UNION ALL SELECT attname, attacl FROM pg_attribute
                    WHERE attrelid = old.oid AND NOT attisdropped) lists(attname, acl), aclexplode(acl)
                WHERE grantee <> old.relowner GROUP BY attname, grantee, is_grantable
              UNION ALL
                SELECT 11, concat('the comment', ' on ' || attname), '', format('COMMENT ON %s IS %L',
                    coalesce('COLUMN ' || name || '.' || quote_ident(attname), 'TABLE ' || name), description), false
                FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid)
                WHERE objoid = old.oid AND classoid = 'pg_class'::regclass) item
            WHERE old.oid = given.old_oid AND new.oid = given.new_oid ORDER BY item.turn""";

    /** In the order in which they are to be applied. */
    static List<Attachment> of(Session session, Existing old, StagingTable staging) throws SQLException {
        return session.query(
                "WITH given(old_oid, new_oid) AS (VALUES (" + old.oid() + "::oid, " + Sql.literal(staging.name())
                        + "::regclass::oid)) " + QUERY,
                row -> new Attachment(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)));
    }
}
