package dev.dvt.connectors.testing;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.function.UnaryOperator;

/** Rows of a class that no target knows, with one slice for each part. */
record SlicedRows(List<Rows> parts, UnaryOperator<Rows.Slice> decorate) implements Rows {
    @Override
    public List<Column> columns() {
        return parts.getFirst().columns();
    }

    @Override
    public List<Slice> slices() {
        return parts.stream()
                .flatMap(part -> part.slices().stream())
                .map(decorate)
                .toList();
    }

    @Override
    public void close() {
        parts.forEach(Rows::close);
    }
}
