package dev.dvt.project;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Json;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code schedules} in dvt_project.yml.
 *
 * @param arguments dbt's flags for the verb
 * @param overlap what happens when it fires while its last run goes on, in the words of Temporal's policies
 * @param webhook may hold {@code env_var}, which the worker renders
 */
public record ScheduleSetting(
        String name,
        String cron,
        String timeZone,
        String verb,
        List<String> arguments,
        String overlap,
        @Nullable String webhook) {
    private static final List<String> KEYS = List.of(
            "name",
            "cron",
            "time_zone",
            "verb",
            "select",
            "exclude",
            "selector",
            "target",
            "vars",
            "threads",
            "full_refresh",
            "overlap",
            "webhook");
    private static final List<String> VERBS = List.of("run", "build", "seed", "test", "snapshot");
    private static final List<String> OVERLAPS =
            List.of("skip", "buffer_one", "buffer_all", "cancel_other", "allow_all");

    /** Reads a map of settings by name, or a list of settings that each have one. */
    static List<ScheduleSetting> readAll(Object value) {
        List<ScheduleSetting> all = switch (value) {
            case Map<?, ?> _ ->
                Yamls.map(value).entrySet().stream()
                        .map(entry -> read(entry.getKey(), Yamls.map(entry.getValue())))
                        .toList();
            case List<?> list ->
                list.stream()
                        .map(Yamls::map)
                        .map(fields -> read(String.valueOf(fields.getOrDefault("name", "")), fields))
                        .toList();
            default ->
                throw invalid("", "it is neither a map nor a list: " + value, "give each schedule a name and a cron");
        };
        Set<String> names = new HashSet<>();
        all.stream().filter(setting -> !names.add(setting.name())).findFirst().ifPresent(twice -> {
            throw invalid(twice.name(), "its name is taken", "rename one of them");
        });
        return all;
    }

    private static ScheduleSetting read(String name, Map<String, Object> fields) {
        if (!name.matches("\\w[\\w-]{0,99}")) {
            throw invalid(name, "its name is missing or has a special character", "use letters, digits, _ and -");
        }
        fields.keySet().stream().filter(key -> !KEYS.contains(key)).findFirst().ifPresent(key -> {
            throw invalid(name, "it has an unknown key: " + key, Spelling.suggest(key, KEYS));
        });
        String cron = fields.getOrDefault("cron", "").toString().strip();
        if (!cron.matches("@\\w+.*|\\S+(\\s+\\S+){4}")) {
            throw invalid(
                    name,
                    "its cron does not have five fields: " + cron,
                    "give minute, hour, day, month and weekday, as in \"0 6 * * *\"");
        }
        String zone = fields.getOrDefault("time_zone", "UTC").toString();
        if (!ZoneId.getAvailableZoneIds().contains(zone)) {
            throw invalid(name, "its time_zone is unknown: " + zone, "give one such as Europe/Berlin");
        }
        Object webhook = fields.get("webhook");
        return new ScheduleSetting(
                name,
                cron,
                zone,
                oneOf(name, fields, "verb", VERBS),
                arguments(name, fields),
                oneOf(name, fields, "overlap", OVERLAPS),
                webhook == null ? null : webhook.toString());
    }

    private static List<String> arguments(String name, Map<String, Object> fields) {
        List<String> words = new ArrayList<>();
        for (String key : List.of("select", "exclude", "selector", "target", "vars", "threads")) {
            Object value = fields.get(key);
            if (value != null) {
                words.add("--" + key + "="
                        + switch (value) {
                            case List<?> list ->
                                list.stream().map(String::valueOf).collect(joining(" "));
                            case Map<?, ?> _ -> Json.write(value);
                            default -> value;
                        });
            }
        }
        if (oneOf(name, fields, "full_refresh", List.of("false", "true")).equals("true")) {
            words.add("--full-refresh");
        }
        return words;
    }

    /** The first choice is the default. */
    private static String oneOf(String name, Map<String, Object> fields, String key, List<String> choices) {
        String value = fields.getOrDefault(key, choices.getFirst()).toString();
        if (!choices.contains(value)) {
            throw invalid(name, "its " + key + " is unknown: " + value, "give one of " + String.join(", ", choices));
        }
        return value;
    }

    private static DvtException invalid(String name, String reason, String hint) {
        return new DvtException(
                ErrorCode.INVALID_PROJECT,
                "Cannot use the schedule " + name + " in " + Settings.FILE + ", " + reason,
                hint);
    }
}
