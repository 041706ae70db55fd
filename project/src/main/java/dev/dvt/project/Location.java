package dev.dvt.project;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Engine;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a relation is, without the name of its output, since two outputs may lead to one database or folder. In doubt,
 * two locations overlap.
 *
 * @param parts in lower case, from the server or the root folder down; an empty one is unknown
 * @param files whether the parts are a path, which may end in an extension and hold wildcards
 */
record Location(List<String> parts, boolean files) {
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "::1");

    static Location of(Address address, Profile profile) {
        Output output = profile.output(address.connection());
        Relation relation = address.relation();
        Optional<Engine> engine = Engines.find(output.type());
        Optional<String> ownSchema = profile.schema(output.name());
        if (ownSchema.isEmpty() && output.text("bucket", "container", "path").isPresent()) {
            String root = output.text("bucket", "container")
                    .orElseGet(() -> realPath(output.resolve(output.requiredText("path"))));
            String path = root + "/" + output.text("prefix").orElse("") + "/" + address.fileName();
            return new Location(
                    lower(Stream.of(path.split("/", -1)).filter(part -> !part.isEmpty() && !part.equals("."))), true);
        }
        String host = output.text("host", "server", "account").orElse("");
        // Where a schema is a database, as in MySQL, the output's database is only its default schema.
        String database = Optional.ofNullable(relation.database())
                .or(() -> output.text("dbname", "database", "project", "catalog"))
                .filter(name -> !ownSchema.equals(Optional.of(name)))
                .orElse("");
        Stream<String> server = engine.flatMap(known -> known.file(output))
                .map(file -> Stream.of(realPath(file), "", ""))
                .orElseGet(() -> Stream.of(
                        LOOPBACK.contains(host) ? "localhost" : host,
                        output.text("port").orElse(""),
                        database));
        String schema =
                Optional.ofNullable(relation.schema()).or(() -> ownSchema).orElse("");
        String family = engine.map(known -> known.getClass().getName()).orElse(output.type());
        return new Location(lower(Stream.concat(server, Stream.of(family, schema, relation.name()))), false);
    }

    /** Whether they may be one relation, or one may be a folder that holds the other. */
    boolean overlaps(Location other) {
        if (files != other.files) {
            return false;
        }
        for (int index = 0; index < Math.min(parts.size(), other.parts.size()); index++) {
            String own = parts.get(index);
            String theirs = other.parts.get(index);
            if (files && (own.contains("**") || theirs.contains("**"))) {
                return true;
            }
            boolean matches = files
                    ? (index == parts.size() - 1 && mayName(own, theirs))
                            || (index == other.parts.size() - 1 && mayName(theirs, own))
                            || fits(own, theirs)
                            || fits(theirs, own)
                    : own.isEmpty() || theirs.isEmpty() || own.equals(theirs);
            if (!matches) {
                return false;
            }
        }
        return true;
    }

    boolean mayBeNamed(String name) {
        return parts.getLast().equalsIgnoreCase(name);
    }

    /** Whether a file's name or pattern, less its extension, is the stem. */
    private static boolean mayName(String file, String stem) {
        return file.contains(".") && fits(file.substring(0, file.indexOf('.')), stem);
    }

    /** Any wildcard is taken for any text. */
    private static boolean fits(String pattern, String name) {
        return name.matches(Stream.of(pattern.split("[*?]|\\[.*?]|\\{.*?}", -1))
                .map(Pattern::quote)
                .collect(joining(".*")));
    }

    private static String realPath(Path path) {
        try {
            return path.toRealPath().toString();
        } catch (IOException absent) {
            return path.toString();
        }
    }

    private static List<String> lower(Stream<String> parts) {
        return parts.map(part -> part.toLowerCase(Locale.ROOT)).toList();
    }
}
