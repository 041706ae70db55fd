package dev.dvt.connectors.lake;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.DuckTable;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.util.Collections;
import java.util.List;

/** Reads one version of a table. Only a read fetches files, and only those that its filter leaves. */
public final class LakeSource {
    private static final int LONGEST_LIST = 100;

    private LakeSource() {}

    public static SourceTable of(Address address, TableVersion version, Duck duck) {
        return new DuckTable(duck, address, columns(address, version, List.of()), (read, step) -> {
            List<Field> wanted = version.fields().stream()
                    .filter(field -> read.columns().contains(field.name()) && field.unsupported() == null)
                    .toList();
            FileRows reader = new FileRows(duck, step);
            try {
                String rows = version.rows(
                        reader,
                        version.files(withShortLists(read.filter(), version.fields()), step),
                        wanted,
                        read.filter());
                return new DuckTable.Snapshot(columns(address, version, wanted), "(" + rows + ")", reader::close);
            } catch (RuntimeException failure) {
                reader.close();
                throw failure;
            }
        });
    }

    /** Neither library skips files by a long list, such as a join's keys, so each gets the list's range instead. */
    private static Filter withShortLists(Filter filter, List<Field> fields) {
        return switch (filter) {
            case Filter.All all ->
                new Filter.All(all.parts().stream()
                        .map(part -> withShortLists(part, fields))
                        .toList());
            case Filter.Any any ->
                new Filter.Any(any.parts().stream()
                        .map(part -> withShortLists(part, fields))
                        .toList());
            case Filter.Term term
            when term.operator() == Filter.Operator.IN && term.values().size() > LONGEST_LIST ->
                Field.find(fields, term.column())
                        .flatMap(field -> Values.parse(field.type(), term))
                        .map(values -> Values.between(
                                term.column(),
                                term.values().get(values.indexOf(Collections.min(values, Values::compare))),
                                term.values().get(values.indexOf(Collections.max(values, Values::compare)))))
                        .orElse(Filter.EVERY_ROW);
            default -> filter;
        };
    }

    private static List<DuckColumn> columns(Address address, TableVersion version, List<Field> wanted) {
        return version.fields().stream()
                .map(field -> field.unsupported() == null
                        ? new DuckColumn(
                                field.column(), wanted.contains(field) ? FileRows.value(wanted.indexOf(field)) : "NULL")
                        : DuckColumn.refused(
                                field.column(),
                                new DvtException(
                                        ErrorCode.UNREADABLE_VALUE,
                                        "Cannot read column " + field.name() + " of " + address
                                                + ", DVT does not read its type: " + field.unsupported(),
                                        "leave the column out of the model")))
                .toList();
    }
}
