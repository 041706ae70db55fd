package dev.dvt.connectors.files;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What every reader says of a file that it cannot make sense of. */
public final class FileErrors {
    private FileErrors() {}

    public static DvtException malformed(Path file, String reason, String hint) {
        return malformed(file, reason, hint, null);
    }

    public static DvtException malformed(Path file, String reason, String hint, @Nullable Throwable cause) {
        return new DvtException(ErrorCode.MALFORMED_FILE, "Cannot read " + file + ", " + reason, hint, cause);
    }

    public static DvtException notUtf8(Path file) {
        return malformed(file, "it is not UTF-8 text", "save the file as UTF-8");
    }

    public static DvtException unreadable(Path file, IOException failure) {
        return failure instanceof CharacterCodingException
                ? notUtf8(file)
                : DvtException.storage("read", file, failure);
    }

    /** For whatever a library throws while it decodes a binary format, which it does with exceptions of any class. */
    public static DvtException damaged(Path file, String format, Exception failure) {
        if (failure instanceof DvtException coded) {
            return coded;
        }
        if (failure instanceof FileSystemException closed) {
            return unreadable(file, closed);
        }
        String detail = failure.getMessage() == null
                ? ""
                : ": " + failure.getMessage().lines().findFirst().orElse("");
        return malformed(
                file,
                "it is damaged or is no " + format + " file" + detail,
                "replace it with a whole " + format + " file",
                failure);
    }
}
