package dev.dvt.project;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Engine;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;

/**
 * dbt renders a hook only when it runs it. So in DuckDB's mirror a node's hooks are the body of a model that stands in
 * for the node, and that compiles like any other.
 *
 * @param resource named after its text, so that one from another version of the project is never taken for it
 */
record HookStandIn(Resource resource, String text) {
    static final String PREFIX = "dvt_hooks_";
    private static final String SEPARATOR = "\n--dvt-next-hook--\n";
    private static final String DATABASE = "dvt_this_[0-9a-f]{8}";

    /** Empty unless one of the node's hooks holds Jinja. */
    static Optional<HookStandIn> of(Resource node, Project project) {
        Federation federation = node.federation();
        Address address = node.address();
        if (federation == null
                || address == null
                || federation.hooks().stream().noneMatch(Templates::hasJinja)
                || !project.profile().outputNames().contains(address.connection())) {
            return Optional.empty();
        }
        Map<String, String> target = project.profile().publicFields(address.connection());
        target.put("type", project.profile().output(address.connection()).type());
        String text = "{{ config(materialized='view', enabled=true, contract={'enforced': false}, database='dvt_this_"
                + InputNames.key(node.id()) + "', schema="
                + Json.write(Objects.requireNonNullElse(address.relation().schema(), "main"))
                + ", alias=" + Json.write(address.relation().name()) + ") }}{% do dvt_stand_in(" + Json.write(node.id())
                + ", "
                + Json.write(target) + ") %}" + SEPARATOR + String.join(SEPARATOR, federation.hooks()) + SEPARATOR;
        String name = PREFIX + Naming.hash(text);
        return Optional.of(new HookStandIn(
                new Resource(
                        "model." + project.name() + "." + name,
                        Resource.MODEL,
                        name,
                        MirrorFiles.MODEL_FOLDER + "/" + name + ".sql",
                        "view",
                        name,
                        "fqn:" + name,
                        node.parents(),
                        null,
                        null,
                        false,
                        null),
                text));
    }

    /** By the unique id of the node that each stands in for. */
    static Map<String, HookStandIn> all(Digest digest, Project project) {
        Map<String, HookStandIn> all = new TreeMap<>();
        for (Resource node : digest.resources().values()) {
            if (node.refusal() == null) {
                of(node, project).ifPresent(standIn -> all.put(node.id(), standIn));
            }
        }
        return all;
    }

    /** The hooks in the compiled stand-in, with each relation as the node's target names it. */
    static List<String> hooks(String compiled, Resource node, Digest digest, Profile profile) {
        Address address = requireNonNull(node.address());
        Output output = profile.output(address.connection());
        Engine engine = Engines.require(output);
        String database = Optional.ofNullable(address.relation().database())
                .or(() -> output.text("database", "dbname"))
                .orElse("");
        String sql = compiled.replaceAll(
                        "\"" + DATABASE + "\"\\." + InputNames.QUOTED + "\\." + InputNames.QUOTED,
                        Matcher.quoteReplacement(engine.sqlName(address.relation())))
                .replaceAll(DATABASE, Matcher.quoteReplacement(database));
        sql = InputNames.rename(sql, digest, input -> {
            Address read = requireNonNull(input.address());
            if (!read.connection().equals(address.connection())) {
                throw new DvtException(
                        ErrorCode.FOREIGN_INPUT,
                        "Cannot run a hook on " + address.connection() + " that names a relation elsewhere: " + read,
                        "name only relations of the model's own target in its hooks");
            }
            return engine.sqlName(read.relation());
        });
        List<String> parts = List.of(sql.split(SEPARATOR.strip(), -1));
        return parts.subList(1, parts.size() - 1).stream().map(String::strip).toList();
    }
}
