package dev.dvt.project;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.dvt.federation.store.Json;
import java.time.Instant;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One line of dbt's output, with secrets removed.
 *
 * @param name dbt's name for the event, such as {@code LogModelResult}, or {@link #TEXT}
 * @param level debug, info, warn or error
 * @param message the console line without its timestamp; coloured unless the invocation forbids colours
 * @param uniqueId the node that the event is about
 * @param json the event as dbt logged it; empty for {@link #TEXT}
 */
public record DbtEvent(
        String name, String level, String message, @Nullable String uniqueId, String json) {
    /** A line that is printed as it is, whatever the log format: data, as from {@code ls}, or a Python traceback. */
    public static final String TEXT = "Text";

    static DbtEvent text(String line) {
        return new DbtEvent(TEXT, "info", line, null, "");
    }

    static DbtEvent note(String message) {
        return own("Note", "info", message);
    }

    /** DVT's own word, in the form of dbt's event of that name. */
    static DbtEvent own(String name, String level, String message) {
        Map<String, String> info = Map.of(
                "name",
                name,
                "level",
                level,
                "msg",
                message,
                "ts",
                Instant.now().toString());
        return new DbtEvent(
                name, level, message, null, Json.write(Map.of("data", Map.of("msg", message), "info", info)));
    }

    static DbtEvent parse(String line) {
        JsonNode event = line.startsWith("{") ? DbtJson.parse(line) : MissingNode.getInstance();
        JsonNode info = event.path("info");
        if (!info.has("name")) {
            return text(line);
        }
        String uniqueId = event.at("/data/node_info/unique_id").asText();
        return new DbtEvent(
                info.path("name").asText(),
                info.path("level").asText(),
                info.path("msg").asText(),
                uniqueId.isEmpty() ? null : uniqueId,
                line);
    }

    /** Whether it carries what ls lists or a macro prints. */
    boolean isData() {
        return name.equals("PrintEvent") || name.equals("ListCmdOut");
    }

    JsonNode data() {
        return DbtJson.parse(json).path("data");
    }

    DbtEvent map(UnaryOperator<String> change) {
        return new DbtEvent(name, level, change.apply(message), uniqueId, change.apply(json));
    }
}
