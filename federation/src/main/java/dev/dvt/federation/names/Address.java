package dev.dvt.federation.names;

import org.jspecify.annotations.Nullable;

/**
 * Where a table is read or landed.
 *
 * @param connection the name of an output in the profile
 * @param format the file format that a model asks for, on outputs that hold files
 */
public record Address(
        String connection, Relation relation, @Nullable String format) {
    public Address(String connection, Relation relation) {
        this(connection, relation, null);
    }

    @Override
    public String toString() {
        return relation + " on " + connection;
    }
}
