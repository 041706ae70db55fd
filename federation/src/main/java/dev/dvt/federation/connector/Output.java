package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * One output of the profile, with its Jinja rendered. Values from {@code env_var} are text, so the getters convert.
 * Each getter takes a field's name followed by its aliases.
 *
 * @param projectDirectory what relative paths start from
 */
public record Output(String name, String type, Map<String, Object> fields, Path projectDirectory) {
    /** Where, within the project, connectors keep copies of a bucket's objects between runs. */
    public static final String OBJECT_CACHE = ".dvt/objects";

    public Optional<String> text(String... keys) {
        return Arrays.stream(keys)
                .map(fields::get)
                .filter(Objects::nonNull)
                .findFirst()
                .map(String::valueOf);
    }

    public String requiredText(String... keys) {
        return text(keys)
                .orElseThrow(() -> invalid("it lacks a field: " + keys[0], "add " + keys[0] + " to the output"));
    }

    public Optional<Integer> integer(String... keys) {
        return text(keys).map(value -> {
            try {
                return Integer.valueOf(value.strip());
            } catch (NumberFormatException notNumber) {
                throw invalid(keys[0] + " is not a whole number: " + value, "correct " + keys[0]);
            }
        });
    }

    public Optional<Boolean> flag(String... keys) {
        return text(keys).map(value -> switch (value.strip().toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw invalid(keys[0] + " is neither true nor false: " + value, "correct " + keys[0]);
        });
    }

    /** A path from the profile, made absolute. */
    public Path resolve(String path) {
        String expanded = path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
        if (!Path.of(expanded).isAbsolute() && !Files.isDirectory(projectDirectory)) {
            throw invalid(
                    "its path is relative to a project folder that this worker does not share: " + path,
                    "give an absolute path that all workers share");
        }
        return projectDirectory.resolve(expanded).normalize();
    }

    public DvtException invalid(String reason, String fix) {
        return new DvtException(
                ErrorCode.INVALID_OUTPUT, "Cannot use output " + name + ", " + reason, fix + " in profiles.yml");
    }

    /** Leaves out the fields, which hold credentials. */
    @Override
    public String toString() {
        return name + " (" + type + ")";
    }
}
