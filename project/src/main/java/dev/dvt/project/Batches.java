package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The parts of a mixed command that dbt carries out: batches of standard nodes, and the hooks around them all. */
record Batches(Workspace workspace, Digest digest, RunResults results, MirrorInputs inputs, Deferral deferral) {
    private static final String HOOKS = "DVT_HOOKS";
    private static final String HOOK_MODEL = "dvt_hooks";

    /** Keeps each variable under the system's limit of 128 kB. */
    private static final int CHARACTERS_PER_VARIABLE = 30_000;

    /** Nothing in a batch waits for a federated model's unit test, so those come last. */
    List<NodeResult> run(List<String> ids, DbtListener listener, Step step) {
        List<NodeResult> all = new ArrayList<>(runOnDefaultTarget(
                ids.stream().filter(id -> !digest.get(id).testsFederatedSql()).toList(), listener, step));
        all.addAll(new UnitTests(workspace, digest, results, inputs, deferral)
                .run(
                        ids.stream()
                                .map(digest::get)
                                .filter(Resource::testsFederatedSql)
                                .toList(),
                        listener,
                        step));
        return all;
    }

    private List<NodeResult> runOnDefaultTarget(List<String> ids, DbtListener listener, Step step) {
        if (ids.isEmpty()) {
            return List.of();
        }
        Invocation invocation = workspace.project().invocation();
        List<String> arguments = exactly(
                invocation.verb(),
                ids.stream().map(id -> digest.get(id).selector()).toList());
        arguments.addAll(invocation.arguments(Flag.Use.VERB, Flag.Use.DBT_NODES));
        deferral.stateForBatches(workspace.directory())
                .ifPresent(state -> arguments.addAll(List.of(Flag.DEFER_STATE.spelling(), state.toString())));
        Map<String, String> variables = new HashMap<>(workspace.runVariables());
        variables.put(HOOKS, "none");
        LastError lastError = new LastError(withHooksOf(List.of(), listener));
        Path artifacts = workspace
                .target(listener, step)
                .runInMirror(arguments, variables, lastError, step)
                .artifacts();
        workspace.artifacts().publishSql(artifacts);
        Map<String, NodeResult> reported = results.collect(artifacts, ids);
        return ids.stream()
                .map(id -> reported.getOrDefault(id, broken(id, lastError)))
                .toList();
    }

    /** @param earlier what the end hooks see as {@code results} */
    List<NodeResult> runHooks(String phase, List<NodeResult> earlier, DbtListener listener, Step step) {
        List<String> hooks =
                digest.hooks().stream().filter(id -> id.contains(phase)).toList();
        if (hooks.isEmpty()) {
            return List.of();
        }
        Map<String, String> variables = describe(earlier);
        variables.putAll(workspace.runVariables());
        variables.put(HOOKS, phase);
        DefaultTarget target = workspace.target(listener, step);
        // dbt runs no hook unless it selects a node, and an ephemeral one builds nothing.
        Path model = target.mirror().root().resolve(MirrorFiles.MODEL_FOLDER).resolve(HOOK_MODEL + ".sql");
        Disk.write(model, "{{ config(materialized='ephemeral', enabled=true) }} select 1");
        LastError lastError = new LastError(withHooksOf(hooks, listener));
        Mirror.Outcome outcome;
        try {
            List<String> arguments = exactly("run", List.of("path:" + MirrorFiles.MODEL_FOLDER));
            if (workspace.project().invocation().isOn(Flag.FULL_REFRESH, false)) {
                arguments.add("--full-refresh");
            }
            outcome = target.runInMirror(arguments, variables, lastError, step);
        } finally {
            Disk.deleteTree(model);
        }
        List<NodeResult> reported =
                List.copyOf(results.collect(outcome.artifacts(), hooks).values());
        return outcome.exitCode() != 0 && reported.stream().noneMatch(NodeResult::failed)
                ? List.of(broken(hooks.getFirst(), lastError))
                : reported;
    }

    /** The verb on these nodes, and on no test that they would bring along. */
    private static List<String> exactly(String verb, List<String> selectors) {
        List<String> arguments = new ArrayList<>(List.of(verb, "--indirect-selection", "empty", "--select"));
        arguments.addAll(selectors);
        return arguments;
    }

    /** dbt reports the hooks that are switched off as well. */
    private static DbtListener withHooksOf(List<String> due, DbtListener listener) {
        return event -> {
            String id = event.uniqueId();
            boolean isHook = id != null && id.startsWith("operation.");
            if (!event.name().equals("HooksRunning") && (!isHook || due.contains(id))) {
                listener.on(event);
            }
        };
    }

    private Map<String, String> describe(List<NodeResult> earlier) {
        int[] json = Json.write(earlier.stream()
                        .map(result -> results.entry(result).deepCopy().without("compiled_code"))
                        .toList())
                .codePoints()
                .toArray();
        Map<String, String> variables = new HashMap<>();
        for (int start = 0; start < json.length; start += CHARACTERS_PER_VARIABLE) {
            variables.put(
                    "DVT_RESULTS_" + variables.size(),
                    new String(json, start, Math.min(CHARACTERS_PER_VARIABLE, json.length - start)));
        }
        variables.put("DVT_RESULT_PARTS", String.valueOf(variables.size()));
        return variables;
    }

    private NodeResult broken(String id, LastError lastError) {
        return new NodeResult(id, NodeResult.ERROR, workspace.project().redact(lastError.text()), 0, 0, null, null);
    }
}
