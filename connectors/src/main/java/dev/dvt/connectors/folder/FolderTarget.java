package dev.dvt.connectors.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.files.ColumnNames;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.DuckDeclaration;
import dev.dvt.connectors.files.DuckTable;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.FileUnion;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lands each model as one file, which a rename replaces. */
final class FolderTarget implements Target {
    private record Published(Path file, Publication publication) {}

    /** The file that counts for a model, and the table expression that reads it. */
    private record Current(Standing standing, String from) {}

    private static final Comparator<Published> OLDEST_FIRST =
            Comparator.comparingLong(each -> each.publication().extractedAt());

    private static final Logger LOG = LoggerFactory.getLogger(FolderTarget.class);
    private static final int MAX_FILE_NAME_BYTES = 255;

    private final Folder folder;
    private final Duck duck;

    FolderTarget(Folder folder, Duck duck) {
        this.folder = folder;
        this.duck = duck;
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of();
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        return new Column(name, DataType.parse(DuckDeclaration.spell(duck, name, declaration, step)));
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        new Naming('"', name -> name.getBytes(UTF_8).length <= MAX_FILE_NAME_BYTES)
                .requireFits(folder.landedFile(address, folder.format(address))
                        .getFileName()
                        .toString());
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
        StagedFile staged = new StagedFile(load, step);
        try {
            staged.write(rows);
            return staged;
        } catch (RuntimeException failure) {
            staged.close();
            throw failure;
        }
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        try (DuckSession session = duck.session(step)) {
            return Unchanged.read(
                    files(address),
                    step,
                    () -> newest(published(address, session)).map(Published::publication));
        }
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        try (DuckSession session = duck.session(step)) {
            return Unchanged.read(
                    files(address), step, () -> current(address, session, step).map(Current::standing));
        }
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        try (DuckSession session = duck.session(step)) {
            return Unchanged.read(
                    files(address),
                    step,
                    () -> current(address, session, step).map(current -> {
                        long rows = session.query(
                                        "count " + address,
                                        "SELECT count(*) FROM " + current.from(),
                                        row -> row.getLong(1))
                                .getFirst();
                        return new Landed(
                                current.standing().columns(),
                                rows,
                                current.standing().publication());
                    }));
        }
    }

    private Optional<Current> current(Address address, DuckSession session, Step step) {
        Optional<Published> published = newest(published(address, session));
        Path file = published.map(Published::file).orElse(folder.landedFile(address, folder.format(address)));
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        FileFormat format = folder.findFormat(Folder.extension(file)).orElseThrow();
        DuckTable.Snapshot table = FileUnion.of(format.open(List.of(file), session, step), List.of(List.of()));
        List<Landed.Declared> columns = table.columns().stream()
                .map(DuckColumn::column)
                .map(column -> new Landed.Declared(column.name(), column.type().sql()))
                .toList();
        return Optional.of(new Current(
                new Standing(columns, published.map(Published::publication).orElse(null)), table.from()));
    }

    /** Files have neither grants nor comments. */
    @Override
    public void annotate(Address address, Annotations annotations, Step step) {}

    /** The newest file goes last, so that a kill never brings an older one back. */
    @Override
    public boolean drop(Address address, Step step) {
        Path hidden = folder.root().resolve(Folder.HIDDEN);
        try (DuckSession session = duck.session(step)) {
            boolean landed = !published(address, session).isEmpty();
            if (landed) {
                try (Scratch _ = Scratch.create(hidden);
                        FolderLock _ = FolderLock.take(hidden)) {
                    for (Published own : published(address, session).stream()
                            .sorted(OLDEST_FIRST)
                            .toList()) {
                        Files.delete(own.file());
                        for (Path sidecar : Sidecars.all(own.file())) {
                            Files.delete(sidecar);
                        }
                    }
                }
            }
            files(address).stream()
                    .filter(Files::exists)
                    .forEach(file -> step.note(file + " stays, because DVT did not write it"));
            return landed;
        } catch (IOException failure) {
            throw DvtException.storage("drop " + address.relation().name() + " from", folder.root(), failure);
        }
    }

    /** The model's current file, if a run died between landing it and removing its file of another format. */
    Optional<Path> newestLanded(Address address, DuckSession session) {
        List<Published> published = published(address, session);
        return published.size() > 1 ? newest(published).map(Published::file) : Optional.empty();
    }

    private List<Path> files(Address address) {
        return folder.formats().stream()
                .map(format -> folder.landedFile(address, format))
                .toList();
    }

    /** The files, in any format, that DVT landed under this name. */
    private List<Published> published(Address address, DuckSession session) {
        List<Published> published = new ArrayList<>();
        for (FileFormat format : folder.formats()) {
            Path file = folder.landedFile(address, format);
            if (Files.isRegularFile(file)) {
                format.provenance(file, session)
                        .filter(provenance ->
                                provenance.relation().equals(address.relation().name()))
                        .ifPresent(provenance -> published.add(new Published(file, provenance.publication())));
            }
        }
        return published;
    }

    private static Optional<Published> newest(List<Published> published) {
        return published.stream().max(OLDEST_FIRST);
    }

    private static void sync(Path path) throws IOException {
        boolean directory = Files.isDirectory(path);
        if (directory && !path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return;
        }
        try (FileChannel channel =
                FileChannel.open(path, directory ? StandardOpenOption.READ : StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    private final class StagedFile implements Staged {
        private final Load load;
        private final Step step;
        private final FileFormat format;
        private final Path file;
        private final Path hidden = folder.root().resolve(Folder.HIDDEN);
        private final Scratch scratch;
        private final Path stagedRows;
        private final Path stagedSidecar;
        private @Nullable Path sidecar;
        private long rowCount;

        StagedFile(Load load, Step step) {
            this.load = load;
            this.step = step;
            format = folder.format(load.address());
            file = folder.landedFile(load.address(), format);
            scratch = Scratch.create(hidden);
            stagedRows = scratch.file("rows");
            stagedSidecar = scratch.file("sidecar");
        }

        void write(Rows rows) {
            Provenance provenance = Provenance.of(load);
            try (DuckSession session = duck.session(step)) {
                rowCount = format.write(provenance, rows, stagedRows, session, step);
                sync(stagedRows);
                if (!format.embedsProvenance()) {
                    sync(Files.writeString(
                            stagedSidecar, provenance.withRows(rowCount).text()));
                    sidecar = Sidecars.path(file, Sidecars.digest(stagedRows));
                }
            } catch (IOException failure) {
                throw DvtException.storage("write", file, failure);
            }
        }

        @Override
        public Publication publish() {
            try (DuckSession session = duck.session(step);
                    FolderLock _ = FolderLock.take(hidden)) {
                List<Published> before = published(load.address(), session);
                Optional<Published> last = newest(before);
                if (!load.isDue(last.map(Published::publication))) {
                    return last.orElseThrow().publication();
                }
                if (load.basis() != null) {
                    load.requireBasis(current(load.address(), session, step)
                            .map(current -> current.standing().columns()));
                }
                if (Files.exists(file)
                        && before.stream().noneMatch(earlier -> earlier.file().equals(file))) {
                    step.note("Replacing " + file + ", which DVT did not write");
                }
                keepPermissions();
                if (sidecar != null) {
                    Files.move(stagedSidecar, sidecar, StandardCopyOption.ATOMIC_MOVE);
                    sync(hidden);
                }
                Files.move(stagedRows, file, StandardCopyOption.ATOMIC_MOVE);
                tidy(before);
                return load.publication(rowCount);
            } catch (IOException failure) {
                throw DvtException.storage("publish", file, failure);
            }
        }

        /** A file's permissions are its grants. */
        private void keepPermissions() throws IOException {
            PosixFileAttributeView old = Files.getFileAttributeView(file, PosixFileAttributeView.class);
            if (old != null && Files.isRegularFile(file)) {
                Files.setPosixFilePermissions(stagedRows, old.readAttributes().permissions());
            }
        }

        /** The new rows stand by now, so nothing here may fail the publish. */
        private void tidy(List<Published> before) {
            try {
                sync(folder.root());
                for (Published earlier : before) {
                    if (!earlier.file().equals(file)) {
                        Files.delete(earlier.file());
                    }
                }
                for (Path sibling : files(load.address())) {
                    for (Path outdated : Sidecars.all(sibling)) {
                        if (!outdated.equals(sidecar)) {
                            Files.delete(outdated);
                        }
                    }
                    if (!sibling.equals(file) && Files.exists(sibling)) {
                        step.note(sibling + " has the model's name too, and stays because DVT did not write it");
                    }
                }
            } catch (IOException failure) {
                LOG.debug("Cannot tidy up after publishing {}", file, failure);
                step.note("Cannot tidy up after publishing " + file + ": " + failure);
            }
        }

        @Override
        public void close() {
            scratch.close();
        }
    }
}
