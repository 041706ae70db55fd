package dev.dvt.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.store.Json;
import dev.dvt.project.DbtEvent;
import dev.dvt.project.Invocation;
import java.io.PrintStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Prints lines as dbt does, as text or as JSON events, above the live lines of steps that are under way. */
final class Console {
    private static final DateTimeFormatter CLOCK =
            DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Pattern COLOUR = Pattern.compile("\033\\[[0-9;]*m");
    private static final int MAX_LIVE_LINES = 8;

    /** Narrower than any usual terminal, since a line that wraps cannot be erased. */
    static final int LIVE_WIDTH = 78;

    private final PrintStream out;
    private final boolean quiet;
    private final boolean json;
    private final boolean colours;
    private final boolean live;
    private final Map<String, String> liveLines = new LinkedHashMap<>();
    private int liveLinesShown;

    private Console(Shell shell, boolean quiet, boolean json, boolean colours) {
        this.out = shell.out();
        this.quiet = quiet;
        this.json = json;
        this.colours = colours && shell.terminal() && !json;
        this.live = shell.terminal() && !quiet && !json;
    }

    /** For what must be said before the flags are known. */
    static Console plain(Shell shell) {
        return new Console(shell, false, false, false);
    }

    static Console of(Invocation invocation, Shell shell) {
        return new Console(shell, invocation.quiet(), invocation.jsonLog(), invocation.colors());
    }

    /** The name is that of dbt's event of the same meaning. */
    void info(String name, String message) {
        event(name, "info", message, Map.of());
    }

    void warn(String name, String message) {
        event(name, "warn", message, Map.of());
    }

    void error(String name, String message) {
        event(name, "error", message, Map.of());
    }

    /** @param data what the event carries in the JSON format */
    void event(String name, String level, String message, Map<String, ?> data) {
        if (quiet && !level.equals("error")) {
            return;
        }
        Instant now = Instant.now();
        if (json) {
            Map<String, String> info = new TreeMap<>(Map.of(
                    "name",
                    name,
                    "level",
                    level,
                    "msg",
                    message,
                    "ts",
                    now.truncatedTo(ChronoUnit.MICROS).toString()));
            data(Json.write(new TreeMap<>(Map.of("data", data, "info", info))));
        } else {
            data(CLOCK.format(now) + "  " + (colours ? message : withoutColour(message)));
        }
    }

    void dbt(DbtEvent event) {
        dbt(event, event.message());
    }

    /** Prints one of dbt's events, with another message. */
    void dbt(DbtEvent event, String message) {
        if (event.name().equals(DbtEvent.TEXT)) {
            data(message);
        } else if (!json || event.json().isEmpty()) {
            event(event.name(), event.level(), message, Map.of());
        } else if (!quiet || event.level().equals("error")) {
            ObjectNode tree = Json.read(event.json(), ObjectNode.class);
            tree.withObjectProperty("info").put("msg", withoutColour(message));
            data(tree.toString());
        }
    }

    /** Prints a line as it is, even when quiet. */
    synchronized void data(String line) {
        out.print(eraseLiveLines() + line + System.lineSeparator() + drawLiveLines());
    }

    /** Shows or replaces a line that stays at the foot of a terminal, or removes it if the text is empty. */
    synchronized void live(String key, String text) {
        if (live) {
            liveLines.compute(
                    key, (_, _) -> text.isEmpty() ? null : text.substring(0, Math.min(text.length(), LIVE_WIDTH)));
            out.print(eraseLiveLines() + drawLiveLines());
        }
    }

    private String eraseLiveLines() {
        return liveLinesShown == 0 ? "" : "\r\033[" + liveLinesShown + "A\033[J";
    }

    private String drawLiveLines() {
        liveLinesShown = Math.min(liveLines.size(), MAX_LIVE_LINES);
        return liveLines.values().stream()
                .limit(liveLinesShown)
                .map(line -> line + "\n")
                .collect(joining());
    }

    static String withoutColour(String text) {
        return COLOUR.matcher(text).replaceAll("");
    }

    String green(String text) {
        return paint(32, text);
    }

    String yellow(String text) {
        return paint(33, text);
    }

    String red(String text) {
        return paint(31, text);
    }

    private String paint(int colour, String text) {
        return colours ? "\033[" + colour + "m" + text + "\033[0m" : text;
    }
}
