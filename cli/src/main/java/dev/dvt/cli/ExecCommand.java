package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.project.Project;
import dev.dvt.project.Sheet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** {@code exec}: runs SQL on one output, in its own dialect and with no Jinja, and prints what the last statement gives. */
final class ExecCommand {
    private static final int TEXT_ROWS = 100;
    private static final int ALL_ROWS = 999_999_999;

    private ExecCommand() {}

    static int run(Command command) {
        command.takeStore();
        Words words = command.words();
        Sheet.Format format = Sheet.Format.parse(words.takeTyped("--format").orElse("text"), Sheet.Format.values());
        int limit = words.takeNumber("--limit", format == Sheet.Format.TEXT ? TEXT_ROWS : ALL_ROWS, 1, ALL_ROWS);
        String sql = takeSql(words, command.shell());
        try (Workspace workspace = command.open("exec")) {
            Project project = workspace.project();
            Output output = project.profile().defaultOutput();
            Connector connector = workspace.bench().connections().connector(output.name());
            if (!connector.target().abilities().contains(Target.Ability.RUNS_SQL)) {
                throw new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot run SQL on an output that has no engine of its own: " + output,
                        "query its files as a source, with dvt show --inline");
            }
            return Interrupts.cancelling(step -> {
                try {
                    print(connector.execute(sql, limit, step), format, project, command.console());
                    return 0;
                } catch (DvtException failure) {
                    command.report(failure);
                    return 1;
                }
            });
        }
    }

    private static String takeSql(Words words, Shell shell) {
        Optional<String> file = words.takeTyped("--file");
        // SQL that opens with a comment looks like a flag.
        Optional<String> typed =
                words.takeAny(word -> word.matches("(?s)--[^=\\s]*\\s.*")).or(words::takeOperand);
        if (file.isPresent() && typed.isPresent()) {
            throw Words.usage("Cannot take SQL both from --file and from the command line", "leave one out");
        }
        if (words.takeOperand().isPresent()) {
            throw Words.usage("Cannot take SQL in several words", "put quotes around it");
        }
        return typed.or(() -> file.map(name -> read(name, shell)))
                .filter(sql -> !sql.isBlank())
                .orElseThrow(() -> Words.usage("Cannot run exec without SQL", "write dvt exec -t OUTPUT 'select 1'"));
    }

    private static String read(String name, Shell shell) {
        Path file = shell.directory().resolve(name);
        try {
            String sql = name.equals("-") ? new String(System.in.readAllBytes(), UTF_8) : Files.readString(file);
            return sql.replaceFirst("^\uFEFF", "");
        } catch (IOException failure) {
            throw Words.usage(
                    "Cannot read the SQL in " + file + ": " + failure.getClass().getSimpleName(), "name a UTF-8 file");
        }
    }

    private static void print(Answer answer, Sheet.Format format, Project project, Console console) {
        if (answer.columns().isEmpty()) {
            console.info(
                    "Note", answer.changed() < 0 ? "OK" : "OK, " + Plural.of(answer.changed(), "row") + " changed");
            return;
        }
        console.data(project.redact(new Sheet(answer.columns(), answer.rows()).render(format)));
        if (format == Sheet.Format.TEXT) {
            console.data(Plural.of(answer.rows().size(), "row")
                    + (answer.truncated() ? "; raise --limit to see the others" : ""));
        }
    }
}
