package dev.dvt.cli;

import dev.dvt.project.Project;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** {@code logs/dvt.log}: each step's time and each failure's stack trace, with secrets removed. No library logs to the console. */
final class LogFile extends Handler {
    private static final long MAX_BYTES = 10 << 20;

    /** Held, because a logger that is collected loses its level. */
    private static final Logger OWN = Logger.getLogger("dev.dvt");

    private static final Logger STEP_FAILURES = Logger.getLogger("io.temporal.internal.activity");

    private final @Nullable Path file;
    private final UnaryOperator<String> redact;
    private final @Nullable Console echo;

    private LogFile(@Nullable Path file, UnaryOperator<String> redact, @Nullable Console echo) {
        this.file = file;
        this.redact = redact;
        this.echo = echo;
    }

    /** Drops all that is logged until a project's log is opened. */
    static void silence() {
        LogManager.getLogManager().reset();
    }

    /** @param echo where to print the log as well, for {@code --debug} */
    static void open(Project project, @Nullable Console echo) {
        install(
                new LogFile(project.logDirectory().resolve("dvt.log"), project::redact, echo),
                echo == null ? Level.INFO : Level.FINE);
    }

    /** A worker's log is its standard output. */
    static void toConsole(Console console, UnaryOperator<String> redact) {
        install(new LogFile(null, redact, console), Level.INFO);
    }

    private static void install(Handler handler, Level own) {
        silence();
        Logger root = Logger.getLogger("");
        root.setLevel(Level.WARNING);
        root.addHandler(handler);
        OWN.setLevel(own);
        // StepRunner has logged each of these failures already.
        STEP_FAILURES.setLevel(Level.SEVERE);
    }

    @Override
    public synchronized void publish(LogRecord record) {
        StringWriter text = new StringWriter().append(record.getMessage());
        if (record.getThrown() != null) {
            record.getThrown().printStackTrace(new PrintWriter(text.append('\n')));
        }
        String message = redact.apply(text.toString().stripTrailing());
        if (echo != null) {
            echo.event("Note", "debug", message, Map.of());
        }
        if (file == null) {
            return;
        }
        try {
            Files.createDirectories(file.getParent());
            if (Files.exists(file) && Files.size(file) > MAX_BYTES) {
                Files.move(file, file.resolveSibling("dvt.log.1"), StandardCopyOption.REPLACE_EXISTING);
            }
            Files.writeString(
                    file,
                    record.getInstant() + " " + message + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException unwritable) {
            // A run must not fail for want of its log; the first such failure goes to standard error.
            reportError("Cannot write " + file + ": " + unwritable, null, 0);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
