package dev.dvt.connectors.mysql;

import dev.dvt.federation.names.Naming;

/** A table or view. Its schema is what the server calls a database. */
record TableName(String schema, String name) {
    static final Naming NAMING = new Naming('`', name -> name.codePointCount(0, name.length()) <= 64);

    static String quote(String name) {
        return NAMING.quote(name);
    }

    String sql() {
        return NAMING.qualify(schema, name);
    }

    TableName sibling(String other) {
        return new TableName(schema, other);
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }
}
