package dev.dvt.connectors.bucket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.files.ColumnNames;
import dev.dvt.connectors.files.DuckDeclaration;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.store.Bucket.Entry;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.slf4j.LoggerFactory;

/**
 * Lands each model as one file, as a folder of parts or in a table format. No lock is held: a load surveys what stands,
 * commits on the condition that it still does, and then removes the model's other editions.
 */
final class BucketTarget implements Target {
    private static final int MAX_FILE_NAME_BYTES = 255;
    private static final int ATTEMPTS = 20;

    /** Until then, a sidecar without a file may be that of an upload under way. */
    private static final Duration LONGEST_UPLOAD = Duration.ofDays(1);

    private final Shelf shelf;
    private final Records records;
    private final BiFunction<Address, Step, SourceTable> sources;

    BucketTarget(Shelf shelf, Records records, BiFunction<Address, Step, SourceTable> sources) {
        this.shelf = shelf;
        this.records = records;
        this.sources = sources;
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of();
    }

    @Override
    public boolean applies(Address address, Delta delta, Step step) {
        Place place = Place.of(address, shelf);
        Optional<Edition> newest = survey(place, step).newest();
        Optional<Target> table = table(place);
        if (table.isPresent()) {
            return isInTable(place, newest) && table.get().applies(address, delta, step);
        }
        return delta.strategy() == Delta.Strategy.APPEND
                && place.inParts()
                && newest.orElse(null) instanceof Edition.Parts parts
                && parts.manifest().format().equalsIgnoreCase(place.format())
                && parts.manifest().partitionBy().stream()
                        .map(Naming::key)
                        .toList()
                        .equals(address.partitionBy().stream().map(Naming::key).toList());
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        return new Column(name, DataType.parse(DuckDeclaration.spell(shelf.duck(), name, declaration, step)));
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        Place place = Place.of(address, shelf);
        Optional<Target> table = table(place);
        if (table.isPresent()) {
            return table.get().landings(address, columns);
        }
        new Naming('"', name -> name.getBytes(UTF_8).length <= MAX_FILE_NAME_BYTES)
                .requireFits(Keys.name(place.file(place.fileFormat(shelf))));
        ColumnNames.requireDistinct(address, columns);
        return columns.stream()
                .map(column -> {
                    boolean unsized = column.type().kind() == Kind.WIDE_DECIMAL;
                    DataType type = unsized ? DataType.of(Kind.TEXT) : column.type();
                    return new Landing(column.name(), type.sql(), type, !unsized);
                })
                .toList();
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        Place place = Place.of(load.address(), shelf);
        Commit commit = shelf.tableFormat(place.format())
                .map(format -> stageTable(place, format, load, rows, step))
                .orElseGet(() -> stageFiles(place, load, rows, step));
        return new Staged() {
            @Override
            public Publication publish() {
                return BucketTarget.this.publish(place, load, commit, step);
            }

            @Override
            public void close() {
                commit.close();
            }
        };
    }

    private Commit stageTable(Place place, TableFormat format, Load load, Rows rows, Step step) {
        Load own = load.basis() == null || isInTable(place, survey(place, step).newest())
                ? load
                : new Load(load.address(), load.landings(), load.run(), load.extractedAt(), load.projectViews());
        if (load.delta() != null && own.delta() == null) {
            throw load.basisChanged();
        }
        return new TableCommit(format, table(place).orElseThrow().stage(own, rows, step));
    }

    private Commit stageFiles(Place place, Load load, Rows rows, Step step) {
        List<Column> table = Provenance.of(load).columns();
        if (load.delta() != null) {
            if (!(survey(place, step).newest().orElse(null) instanceof Edition.Parts parts)) {
                throw load.basisChanged();
            }
            table = parts.manifest().provenance().columns();
        }
        Scratch scratch = shelf.local().scratch();
        try {
            return place.inParts()
                    ? new PartsCommit(shelf, place, load, table, rows, scratch, step)
                    : new FileCommit(shelf, place, load, rows, scratch, step);
        } catch (RuntimeException failure) {
            scratch.close();
            throw failure;
        }
    }

    private Publication publish(Place place, Load load, Commit commit, Step step) {
        List<Entry> sidecars = new ArrayList<>();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Survey survey = survey(place, step);
            if (!load.isDue(survey.newest().map(Edition::publication))) {
                // An answer was lost: to this call, or to an earlier attempt at the step.
                Edition own = survey.newest().orElseThrow();
                Set<String> used =
                        own instanceof Edition.Parts ? survey.folder().unlessObsolete() : commit.keys();
                tidy(place, () -> remove(survey, false, own::equals, used, sidecars, step), step);
                return own.publication();
            }
            if (load.basis() != null) {
                load.requireBasis(landed(survey, false, step).map(Landed::columns));
            }
            sidecars.clear();
            sidecars.addAll(outdatedSidecars(survey));
            if (commit.attempt(survey)) {
                tidy(place, () -> remove(survey, false, commit::replaces, commit.keys(), sidecars, step), step);
                survey.foreign().stream()
                        .filter(key -> !key.equalsIgnoreCase(place.stem() + "." + place.format()) || place.inParts())
                        .forEach(key -> step.note(shelf.local().url(key)
                                + " has the model's name too, and stays because DVT did not write it"));
                return load.publication(commit.rows());
            }
        }
        throw new DvtException(
                ErrorCode.BUSY,
                "Cannot publish, other runs keep replacing: " + shelf.local().url(place.stem()),
                "let them end");
    }

    /** The new rows stand by now, so nothing here may fail the publish. */
    private void tidy(Place place, Runnable tidying, Step step) {
        try {
            tidying.run();
        } catch (DvtException failure) {
            LoggerFactory.getLogger(BucketTarget.class)
                    .debug("Cannot tidy up after publishing {}", place.address(), failure);
            step.note("Old files of " + place.address() + " stay until its next load. " + failure.getMessage());
        }
    }

    /** Those of the model's own that no file needs once the surveyed editions are gone. */
    private List<Entry> outdatedSidecars(Survey survey) {
        Set<Provenance> standing = survey.editions().stream()
                .flatMap(edition ->
                        edition instanceof Edition.OneFile file ? Stream.of(file.provenance()) : Stream.empty())
                .collect(toSet());
        Instant abandoned = Instant.now().minus(LONGEST_UPLOAD);
        return records.sidecars(survey.place()).stream()
                .filter(sidecar -> shelf.bucket()
                        .get(sidecar.key())
                        .flatMap(text -> Provenance.parse(new String(text, UTF_8)))
                        .filter(found -> found.relation().equals(survey.place().name()))
                        .filter(found ->
                                standing.contains(found) || sidecar.modified().isBefore(abandoned))
                        .isPresent())
                .toList();
    }

    /** Removes what the survey found of DVT's own. The newest goes last, so that a kill never brings an older one back. */
    private void remove(
            Survey survey,
            boolean retracts,
            Predicate<Edition> stays,
            Set<String> used,
            List<Entry> sidecars,
            Step step) {
        TableFolder tableFolder =
                shelf.tableFolder(survey.place().address(), survey.place().folder());
        survey.halfDropped().forEach(format -> format.finishDrop(tableFolder, step));
        PartFolder folder = survey.folder();
        Entry manifest = folder.manifestFile();
        boolean partsStay = used.stream().anyMatch(key -> key.startsWith(folder.prefix()));
        Runnable dropManifest = () -> Optional.ofNullable(manifest).ifPresent(shelf.bucket()::deleteIfUnchanged);
        for (Edition edition : survey.editions().stream().filter(stays.negate()).toList()) {
            switch (edition) {
                case Edition.OneFile file -> shelf.bucket().deleteIfUnchanged(file.file());
                case Edition.Parts _ -> dropManifest.run();
                case Edition.Table table when retracts -> table.target().drop(tableFolder.address(), step);
                case Edition.Table table -> table.format().retire(tableFolder, table.publication(), step);
            }
        }
        if (!partsStay && folder.table().isEmpty()) {
            dropManifest.run();
        }
        List<String> leftovers = folder.writtenFor(survey.place().name()).stream()
                .filter(key -> !used.contains(key))
                .toList();
        // A manifest that is not this load's may be a rival's, which has appended to these very files.
        if (!leftovers.isEmpty()
                && (partsStay
                        || shelf.bucket().find(folder.prefix() + Manifest.KEY).isEmpty())) {
            shelf.bucket().delete(leftovers);
        }
        sidecars.stream().filter(sidecar -> !used.contains(sidecar.key())).forEach(shelf.bucket()::deleteIfUnchanged);
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return survey(Place.of(address, shelf), step).newest().map(Edition::publication);
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        return landed(survey(Place.of(address, shelf), step), false, step)
                .map(found -> new Standing(found.columns(), found.publication()));
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        return landed(survey(Place.of(address, shelf), step), true, step);
    }

    /** A record counts only for the very bytes that it was written with, so it tells the rows of DVT's own files. */
    private Optional<Landed> landed(Survey survey, boolean counted, Step step) {
        Place place = survey.place();
        return switch (survey.newest().orElse(null)) {
            case Edition.OneFile own
            when !isParquet(own.key()) ->
                Optional.of(new Landed(
                        declared(own.provenance().columns()), own.publication().rows(), own.publication()));
            // Other tools carry a footer's record along when they change the columns.
            case Edition.OneFile own ->
                Optional.of(new Landed(
                        declared(source(place, own.key(), step).columns()),
                        own.publication().rows(),
                        own.publication()));
            case Edition.Parts own ->
                Optional.of(new Landed(
                        declared(own.manifest().provenance().columns()),
                        own.manifest().parts().stream()
                                .mapToLong(Manifest.Part::rows)
                                .sum(),
                        own.publication()));
            case Edition.Table own -> landed(own.target(), place, counted, step);
            case null ->
                table(place)
                        .map(target -> landed(target, place, counted, step))
                        .orElseGet(() -> foreign(survey, counted, step));
        };
    }

    private boolean isParquet(String key) {
        return shelf.formatOf(key).filter(FileFormat::embedsProvenance).isPresent();
    }

    private static Optional<Landed> landed(Target table, Place place, boolean counted, Step step) {
        return counted
                ? table.inspect(place.address(), step)
                : table.standing(place.address(), step)
                        .map(found -> new Landed(found.columns(), 0, found.publication()));
    }

    /** A file of the model's name and format is its table, whoever wrote it. */
    private Optional<Landed> foreign(Survey survey, boolean counted, Step step) {
        return Optional.of(survey.place().file(survey.place().fileFormat(shelf)))
                .filter(survey.files()::containsKey)
                .map(key -> {
                    SourceTable table = source(survey.place(), key, step);
                    return new Landed(declared(table.columns()), counted ? count(table, step) : 0, null);
                });
    }

    private SourceTable source(Place place, String key, Step step) {
        return sources.apply(new Address(place.address().connection(), new Relation(null, null, key)), step);
    }

    private long count(SourceTable table, Step step) {
        long count = 0;
        try (Rows rows = table.read(
                new Scan(List.of(table.columns().getFirst().name()), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1),
                step)) {
            for (VectorSchemaRoot batch = rows.slices().getFirst().next();
                    batch != null;
                    batch = rows.slices().getFirst().next()) {
                count += batch.getRowCount();
                batch.close();
            }
        }
        return count;
    }

    private static List<Landed.Declared> declared(List<Column> columns) {
        return columns.stream()
                .map(column -> new Landed.Declared(column.name(), column.type().sql()))
                .toList();
    }

    @Override
    public boolean drop(Address address, Step step) {
        Survey survey = survey(Place.of(address, shelf), step);
        remove(
                survey,
                true,
                _ -> false,
                Set.of(),
                survey.editions().isEmpty() ? List.of() : outdatedSidecars(survey),
                step);
        survey.foreign().forEach(key -> step.note(shelf.local().url(key) + " stays, because DVT did not write it"));
        return !survey.editions().isEmpty() || !survey.halfDropped().isEmpty();
    }

    private Survey survey(Place place, Step step) {
        return Survey.of(shelf, records, place, step);
    }

    private Optional<Target> table(Place place) {
        return shelf.tableFormat(place.format())
                .map(format -> format.target(shelf.tableFolder(place.address(), place.folder())));
    }

    /** Whether nothing stands in another form than the model's table format. */
    private static boolean isInTable(Place place, Optional<Edition> newest) {
        return newest.isEmpty()
                || (newest.get() instanceof Edition.Table table
                        && table.format().name().equalsIgnoreCase(place.format()));
    }
}
