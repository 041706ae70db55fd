package dev.dvt.federation.names;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a table is read or landed.
 *
 * @param connection the name of an output in the profile
 * @param format the file format that a model asks for, on outputs that hold files
 * @param filing null for a source, and for a model that is one file of its own name
 */
public record Address(
        String connection,
        Relation relation,
        @Nullable String format,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Filing filing) {
    /**
     * How a model's files are arranged.
     *
     * @param path their folder within the output or, if it has an extension, the one file
     * @param appended whether later runs only add rows
     */
    public record Filing(@Nullable String path, List<String> partitionBy, boolean appended) {
        public boolean namesFile() {
            return path != null && path.matches(".*\\.[A-Za-z][A-Za-z0-9]*");
        }
    }

    public Address(String connection, Relation relation) {
        this(connection, relation, null);
    }

    public Address(String connection, Relation relation, @Nullable String format) {
        this(connection, relation, format, null);
    }

    /** The table's place within an output of files: a folder, or a file with or without its extension. */
    public String fileName() {
        if (filing == null || filing.path() == null) {
            return relation.name();
        }
        return filing.namesFile() ? filing.path() : filing.path() + "/" + relation.name();
    }

    /** The columns whose values name the model's folders. */
    public List<String> partitionBy() {
        return filing == null ? List.of() : filing.partitionBy();
    }

    @Override
    public String toString() {
        return relation + " on " + connection;
    }
}
