package dev.dvt.connectors.folder;

import dev.dvt.connectors.files.DuckTable;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.FileUnion;
import dev.dvt.connectors.files.Partitions;
import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class FolderConnector implements Connector {
    private final Folder folder;
    private final Duck duck;
    private final FolderTarget target;

    FolderConnector(Folder folder, Duck duck) {
        this.folder = folder;
        this.duck = duck;
        target = new FolderTarget(folder, duck);
    }

    @Override
    public String check(Step step) {
        Path root = folder.root();
        if (Files.notExists(root)) {
            return "folder " + root + ", which the first load will create";
        }
        if (!Files.isDirectory(root) || !Files.isReadable(root)) {
            throw new DvtException(
                    ErrorCode.UNREACHABLE,
                    "Cannot list the output's path, it is not a readable folder: " + root,
                    "correct path in profiles.yml, or the folder's permissions");
        }
        return "folder " + root;
    }

    @Override
    public SourceTable table(Address address, Step step) {
        return new DuckTable(duck, address, reading -> snapshot(address, reading), step);
    }

    private DuckTable.Snapshot snapshot(Address address, Step step) {
        FileSearch search = new FileSearch(folder, address);
        try (DuckSession session = duck.session(step)) {
            List<Path> files = search.find(() -> target.newestLanded(address, session));
            FileFormat format = search.formatOf(files);
            List<Path> places = files.stream().map(folder.root()::relativize).toList();
            return Unchanged.read(
                    files, step, () -> FileUnion.of(format.open(files, session, step), Partitions.of(places)));
        }
    }

    /** A folder has no schemas, so any name means the folder itself. */
    @Override
    public List<Relation> tables(@Nullable String schema, Step step) {
        try {
            return FileSearch.tableNames(folder).stream()
                    .map(name -> new Relation(null, null, name))
                    .toList();
        } catch (IOException failure) {
            throw DvtException.storage("list", folder.root(), failure);
        }
    }

    @Override
    public Answer execute(String sql, int maxRows, Step step) {
        throw new DvtException(
                ErrorCode.NOT_SUPPORTED,
                "Cannot run SQL on a folder: " + folder.root(),
                "choose an output that is a database");
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public void close() {
        folder.formats().forEach(FileFormat::close);
    }
}
