package dev.dvt.connectors.files;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes what is said of copies name the files that users know. */
public record OriginalNames(Map<Path, String> byCopy) {
    /** Runs the opening with a step whose notes are passed on, once each. */
    public List<DataFile> open(Step step, Function<Step, List<DataFile>> opening) {
        Step inner = new Step();
        try (Step.Subscription _ = step.onCancel(inner::cancel)) {
            return opening.apply(inner).stream().map(this::renamed).toList();
        } catch (DvtException failure) {
            throw renamed(failure);
        } finally {
            inner.notes().stream()
                    .map(this::renamed)
                    .filter(note -> !step.notes().contains(note))
                    .forEach(step::note);
        }
    }

    private DataFile renamed(DataFile file) {
        DataFile.Reader reader = file.reader();
        List<DuckColumn> columns = reader.columns().stream()
                .map(column -> column.refusal() == null
                        ? column
                        : new DuckColumn(column.column(), column.value(), renamed(column.refusal())))
                .toList();
        return new DataFile(file.path(), new DataFile.Reader(reader.function(), reader.options(), columns));
    }

    public DvtException renamed(DvtException failure) {
        return new DvtException(
                failure.code(), renamed(failure.getMessage()), renamed(failure.hint()), failure.getCause());
    }

    private String renamed(String text) {
        String result = text;
        for (Map.Entry<Path, String> copy : byCopy.entrySet()) {
            if (result.contains(copy.getKey().toString())) {
                result = result.replaceAll(
                        Pattern.quote(copy.getKey().toString()) + "(?!\\w)", Matcher.quoteReplacement(copy.getValue()));
            }
        }
        return result;
    }
}
