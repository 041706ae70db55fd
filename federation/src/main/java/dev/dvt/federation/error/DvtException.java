package dev.dvt.federation.error;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A failure that a user can act on. The message reads "Cannot do what, why: the offending value", with no full stop;
 * the hint gives the fix. Neither holds a credential.
 */
public final class DvtException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;
    private final String hint;

    public DvtException(ErrorCode code, String message, String hint) {
        this(code, message, hint, null);
    }

    public DvtException(ErrorCode code, String message, String hint, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.hint = hint;
    }

    public static DvtException storage(String action, Path path, IOException cause) {
        return new DvtException(
                ErrorCode.STORAGE_FAILED,
                "Cannot " + action + " " + path + ": " + reason(cause),
                "check the folder's permissions and free space",
                cause);
    }

    /** The JDK gives the commonest reasons only in the name of the class. */
    private static String reason(IOException cause) {
        return switch (cause) {
            case AccessDeniedException denied -> "permission denied on " + denied.getFile();
            case NoSuchFileException missing -> "there is no " + missing.getFile();
            case FileAlreadyExistsException taken -> taken.getFile() + " is in the way";
            case FileSystemException other when other.getReason() == null -> other.toString();
            default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        };
    }

    public static DvtException cancelled() {
        return new DvtException(ErrorCode.CANCELLED, "Cannot finish, the run was cancelled", "run it again");
    }

    /** The coded error among the failure's causes, or else the failure as a fault in DVT. */
    public static DvtException from(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof DvtException coded) {
                return coded;
            }
        }
        return new DvtException(
                ErrorCode.BUG, "Cannot go on, DVT failed: " + failure, "report it with logs/dvt.log", failure);
    }

    public ErrorCode code() {
        return code;
    }

    public String hint() {
        return hint;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
