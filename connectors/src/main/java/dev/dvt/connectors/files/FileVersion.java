package dev.dvt.connectors.files;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;

/** What changes when a file is edited or replaced. */
public record FileVersion(Path path, Map<String, Object> attributes) {
    public static FileVersion of(Path file) {
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        try {
            // The change time also moves when a tool puts the modification time back.
            String wanted = unix ? "unix:size,lastModifiedTime,fileKey,ctime" : "size,lastModifiedTime,creationTime";
            return new FileVersion(file, Files.readAttributes(file, wanted));
        } catch (NoSuchFileException gone) {
            return new FileVersion(file, Map.of());
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        }
    }
}
