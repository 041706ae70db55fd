package dev.dvt.connectors.bucket;

import dev.dvt.connectors.files.DuckTable;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

final class BucketConnector implements Connector {
    private final Shelf shelf;
    private final Supplier<String> check;
    private final Records records;
    private final BucketTarget target;

    BucketConnector(Shelf shelf, Supplier<String> check) {
        this.shelf = shelf;
        this.check = check;
        records = new Records(shelf);
        target = new BucketTarget(shelf, records, this::landedFile);
    }

    @Override
    public String check(Step step) {
        return check.get();
    }

    @Override
    public SourceTable table(Address address, Step step) {
        return table(
                address,
                address.filing() == null
                        ? ""
                        : Keys.folder(Place.of(address, shelf).stem()),
                step);
    }

    private SourceTable landedFile(Address file, Step step) {
        return table(file, Keys.folder(file.relation().name()), step);
    }

    /** @param path a model's, whose folders add no columns */
    private SourceTable table(Address address, String path, Step step) {
        return Unchanged.repeat(step, () -> {
            FileSearch.Found first = new FileSearch(shelf, records, address, step).find();
            if (first instanceof FileSearch.Table table) {
                return table.format().table(shelf.tableFolder(address, table.folder()), step);
            }
            return new DuckTable(
                    shelf.duck(),
                    address,
                    snapshot(address, path, first, DuckTable.Wanted.NOTHING, step)
                            .columns(),
                    (wanted, reading) -> Unchanged.repeat(
                            reading,
                            () -> snapshot(
                                    address,
                                    path,
                                    new FileSearch(shelf, records, address, reading).find(),
                                    wanted,
                                    reading)));
        });
    }

    private DuckTable.Snapshot snapshot(
            Address address, String path, FileSearch.Found found, DuckTable.Wanted wanted, Step step) {
        FileReading reading = new FileReading(shelf, records, wanted, step);
        return switch (found) {
            case FileSearch.PlainFiles plain -> reading.plain(plain.files(), plain.format(), path);
            case FileSearch.Parts parts -> reading.parts(parts.folder(), parts.manifest());
            case FileSearch.Table table ->
                throw new DvtException(
                        ErrorCode.SOURCE_CHANGED,
                        "Cannot read " + address + ", its format changed while the model ran: "
                                + table.format().name(),
                        "run the model again");
        };
    }

    /** A bucket has no schemas, so any name means the bucket itself. */
    @Override
    public List<Relation> tables(@Nullable String schema, Step step) {
        return FileSearch.tableNames(shelf, step).stream()
                .map(name -> new Relation(null, null, name))
                .toList();
    }

    @Override
    public Answer execute(String sql, int maxRows, Step step) {
        throw new DvtException(
                ErrorCode.NOT_SUPPORTED,
                "Cannot run SQL on files: " + shelf.bucket().location(),
                "choose an output that is a database");
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public void close() {
        shelf.formats().forEach(FileFormat::close);
        shelf.local().close();
    }
}
