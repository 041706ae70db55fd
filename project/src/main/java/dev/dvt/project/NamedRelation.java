package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * A relation that a command line names: a node of the project, or {@code OUTPUT:SCHEMA.TABLE}.
 *
 * @param uniqueKey the node's, if it has one
 */
public record NamedRelation(String label, Address address, List<String> uniqueKey) {
    private static final String SOURCE_PREFIX = "source:";
    private static final String PART = "\"((?:[^\"]|\"\")+)\"|([^.\"]+)";

    /** @param inventory not asked for a table that is named by its output */
    public static NamedRelation resolve(String text, Profile profile, Supplier<Inventory> inventory) {
        Optional<NamedRelation> table = onOutput(text, ':', profile);
        if (table.isPresent()) {
            return table.get();
        }
        String name = text.startsWith(SOURCE_PREFIX) ? text.substring(SOURCE_PREFIX.length()) : text;
        return inventory
                .get()
                .find(name)
                .map(asset -> new NamedRelation(text, asset.address(), asset.uniqueKey()))
                .or(() -> onOutput(text, '.', profile))
                .orElseThrow(() -> new DvtException(
                        ErrorCode.USAGE,
                        "Cannot find a table or view of the project, or an output, of this name: " + text,
                        inventory
                                .get()
                                .nearMiss(name)
                                .map(meant -> "write " + meant)
                                .orElse(
                                        "name a model that is not ephemeral, SOURCE.TABLE, or OUTPUT:SCHEMA.TABLE with one of "
                                                + String.join(", ", profile.outputNames()))));
    }

    private static Optional<NamedRelation> onOutput(String text, char separator, Profile profile) {
        return profile.outputNames().stream()
                .filter(output -> text.startsWith(output + separator))
                .findFirst()
                .map(output -> new NamedRelation(
                        text,
                        new Address(output, relation(text.substring(output.length() + 1), profile.schema(output))),
                        List.of()));
    }

    private static Relation relation(String text, Optional<String> ownSchema) {
        if (ownSchema.isEmpty() && !text.isEmpty()) {
            return new Relation(null, null, text);
        }
        if (!text.matches("(?:%1$s)(?:\\.(?:%1$s)){0,2}".formatted(PART))) {
            throw new DvtException(
                    ErrorCode.USAGE,
                    "Cannot read the name of a table: " + text,
                    "write OUTPUT:[[DATABASE.]SCHEMA.]TABLE, with double quotes around a part that holds a dot");
        }
        List<String> parts = Pattern.compile(PART)
                .matcher(text)
                .results()
                .map(part ->
                        part.group(1) == null ? part.group() : part.group(1).replace("\"\"", "\""))
                .toList()
                .reversed();
        return new Relation(
                parts.size() > 2 ? parts.get(2) : null,
                parts.size() > 1 ? parts.get(1) : ownSchema.orElse(null),
                parts.getFirst());
    }
}
