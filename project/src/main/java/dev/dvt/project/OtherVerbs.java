package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The verbs that read the project and build no node. Each gives an exit code. */
record OtherVerbs(Workspace workspace, MirrorInputs inputs, DbtListener listener, Step step) {
    int execute() {
        Invocation invocation = workspace.project().invocation();
        if (workspace.provesStandard() || invocation.command().equals(List.of("docs", "serve"))) {
            return handOver(false);
        }
        if (List.of("ls", "parse", "run-operation").contains(invocation.verb())) {
            return handOver(true);
        }
        if (invocation.verb().equals("retry") || invocation.value(Flag.INLINE).isPresent()) {
            throw unsupported(
                    invocation.verb().equals("retry") ? "retry" : "--inline",
                    "in a project with federated models or foreign sources",
                    "select the nodes with --select; result:error+ with --state target finds the failed ones");
        }
        if (invocation.value(Flag.INLINE_DIRECT).isPresent()) {
            return handOver(true);
        }
        Selection selection = new Selector(workspace, listener, step).select();
        if (invocation.verb().equals("compile")) {
            return compile(selection);
        }
        for (Resource node : selection.nodes()) {
            if (node.federated() || (node.foreign() && !node.ephemeral())) {
                throw unsupported(
                        String.join(" ", invocation.command()),
                        "on a node that is federated or beyond the default target: " + node.name(),
                        "leave it out with --select or --exclude");
            }
            node.throwIfRefused();
        }
        return handOver(true);
    }

    private int handOver(boolean inMirror) {
        return workspace.target(listener, step).runWhole(inMirror, listener, step);
    }

    /** Standard nodes in the default target's dialect, and federated models in DuckDB's. */
    private int compile(Selection selection) {
        Instant started = Instant.now();
        selection.nodes().stream()
                .filter(node -> node.type().equals(Resource.MODEL))
                .forEach(Resource::throwIfRefused);
        selection.refuseFlagsForDbtNodes(workspace.project().invocation());
        if (selection.federated().isEmpty()) {
            return handOver(true);
        }
        listener.on(DbtEvent.note(selection.digest().summary()));
        RunResults results = new RunResults(Disk.randomName(), workspace, selection.digest());
        // An ephemeral model has a result only where it is selected by name, and is compiled with its readers anyway.
        List<String> standard = selection.nodes().stream()
                .filter(node -> !node.federated() && !node.ephemeral())
                .map(Resource::id)
                .toList();
        DbtListener problemsOnly = event -> {
            if (!event.level().equals("info") || event.isData() || event.name().equals("JinjaLogInfo")) {
                listener.on(event);
            }
        };
        List<NodeResult> all =
                new ArrayList<>(new Batches(workspace, selection.digest(), results).run(standard, problemsOnly, step));
        Compiler compiler = new Compiler(workspace, selection, inputs, listener);
        compiler.expect(selection.federated());
        selection.federated().forEach(model -> all.add(compile(compiler, model)));
        results.write(all, Duration.between(started, Instant.now()), true);
        List<String> named = workspace.project().invocation().selectedTerms();
        for (NodeResult result : all) {
            String name = selection.digest().get(result.uniqueId()).name();
            if (!result.failed() && named.contains(name)) {
                show(name, results.entry(result).path("compiled_code").asText(""));
            }
        }
        return all.stream().anyMatch(NodeResult::failed) ? 2 : 0;
    }

    private NodeResult compile(Compiler compiler, Resource model) {
        long started = System.currentTimeMillis();
        String error = null;
        try {
            compiler.compile(model.id(), step);
        } catch (DvtException failure) {
            step.throwIfCancelled();
            error = "Error " + failure.code().id() + " in model " + model.name() + " (" + model.file() + ")\n  "
                    + failure.getMessage() + "\n  hint: " + failure.hint();
            listener.on(DbtEvent.own("RunResultError", "error", error));
        }
        double seconds = (System.currentTimeMillis() - started) / 1000.0;
        return new NodeResult(
                model.id(), error == null ? NodeResult.SUCCESS : NodeResult.ERROR, error, started, seconds, null, null);
    }

    private void show(String name, String sql) {
        Invocation invocation = workspace.project().invocation();
        boolean asJson =
                invocation.value(Flag.OUTPUT).filter("json"::equalsIgnoreCase).isPresent();
        String text = asJson
                ? Json.write(new TreeMap<>(Map.of("node", name, "compiled", sql)))
                : (invocation.quiet() ? "" : "Compiled node '" + name + "' is:\n") + sql;
        listener.on(DbtEvent.own("CompiledNode", "info", text));
    }

    private static DvtException unsupported(String what, String where, String hint) {
        return new DvtException(ErrorCode.NOT_SUPPORTED, "Cannot use " + what + " " + where, hint);
    }
}
