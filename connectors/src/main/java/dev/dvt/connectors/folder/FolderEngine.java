package dev.dvt.connectors.folder;

import dev.dvt.connectors.Formats;
import dev.dvt.connectors.csv.CsvSettings;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Engine;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.duck.Duck;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A folder of data files on the local disk. */
public final class FolderEngine implements Engine {
    @Override
    public Set<String> types() {
        return Set.of("filesystem", "file", "local");
    }

    @Override
    public Connector connect(Output output, Duck duck) {
        String path = output.requiredText("path");
        if (path.contains("://")) {
            throw output.invalid("its path is an address, and must be a local folder", "correct path");
        }
        Path folder = output.resolve(path);
        String prefix = output.text("prefix").orElse("");
        Path root = folder.resolve(prefix.replaceFirst("^/+", "")).normalize();
        if (!root.startsWith(folder)) {
            throw output.invalid("its prefix leads out of its path: " + prefix, "correct prefix");
        }
        List<FileFormat> formats = Formats.all(CsvSettings.of(output), new Sidecars()::find);
        return new FolderConnector(
                new Folder(root, formats, output.text("format").orElse("parquet")), duck);
    }

    @Override
    public Optional<String> schema(Output output) {
        return Optional.empty();
    }

    @Override
    public List<String> dbtRequirements(Output output) {
        return List.of();
    }
}
