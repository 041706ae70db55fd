package dev.dvt.connectors.files;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * What DVT records with a file that it lands: the load that wrote it, and the types that the format cannot state.
 *
 * @param relation the name that the file was landed under; a copy under another name keeps only its types
 */
public record Provenance(String relation, Publication publication, List<Column> columns) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The rows are not counted yet. */
    public static Provenance of(Load load) {
        return new Provenance(
                load.address().relation().name(),
                load.publication(0),
                load.landings().stream()
                        .map(landing -> new Column(landing.name(), landing.delivered()))
                        .toList());
    }

    /** Empty for text that {@link #text} did not give. */
    public static Optional<Provenance> parse(String text) {
        try {
            return Optional.of(JSON.readValue(text, Provenance.class));
        } catch (JsonProcessingException foreign) {
            return Optional.empty();
        }
    }

    public Provenance withRows(long rows) {
        return new Provenance(relation, new Publication(publication.run(), publication.extractedAt(), rows), columns);
    }

    public String text() {
        return JSON.valueToTree(this).toString();
    }

    /** A query that gives each column of a carrier query its name, and the value that the function makes of it. */
    public String select(String carriers, BiFunction<String, DataType, String> value) {
        return IntStream.range(0, columns.size())
                .mapToObj(index ->
                        value.apply("#" + (index + 1), columns.get(index).type()) + " AS "
                                + Naming.DUCKDB.quote(columns.get(index).name()))
                .collect(joining(", ", "SELECT ", " FROM (" + carriers + ")"));
    }
}
