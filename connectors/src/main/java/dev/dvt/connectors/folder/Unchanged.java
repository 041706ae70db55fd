package dev.dvt.connectors.folder;

import dev.dvt.connectors.files.FileVersion;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Gives work that opens files more than once the view of a single moment, without holding up their writers. */
final class Unchanged {
    private static final int ATTEMPTS = 20;

    private Unchanged() {}

    /** Repeats the work until none of the files changed while it ran. */
    static <T> T read(List<Path> files, Step step, Supplier<T> work) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            step.throwIfCancelled();
            List<FileVersion> before = versions(files);
            try {
                T result = work.get();
                if (before.equals(versions(files))) {
                    return result;
                }
            } catch (RuntimeException failure) {
                if (before.equals(versions(files))) {
                    throw failure;
                }
            }
        }
        throw new DvtException(
                ErrorCode.BUSY,
                "Cannot read files that keep changing, such as " + files.getFirst(),
                "run the model again once they are written");
    }

    private static List<FileVersion> versions(List<Path> files) {
        return files.stream().map(FileVersion::of).toList();
    }
}
