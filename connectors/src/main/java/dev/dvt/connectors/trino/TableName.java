package dev.dvt.connectors.trino;

import dev.dvt.federation.names.Naming;
import java.util.Locale;

/** A table's name in full. Trino ignores the case of names, and stores them in lower case. */
record TableName(String catalog, String schema, String table) {
    /** The least that any metastore takes. */
    static final Naming NAMING = new Naming('"', name -> name.length() <= 128);

    TableName {
        catalog = fold(catalog);
        schema = fold(schema);
        table = fold(table);
    }

    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    static String quote(String name) {
        return NAMING.quote(name);
    }

    String sql() {
        return NAMING.qualify(catalog, schema, table);
    }

    String schemaSql() {
        return NAMING.qualify(catalog, schema);
    }

    TableName sibling(String other) {
        return new TableName(catalog, schema, other);
    }

    /** Stands for the table in the names and comments of whatever DVT makes for it. */
    String hash() {
        return Naming.hash(sql());
    }

    @Override
    public String toString() {
        return schema + "." + table;
    }
}
