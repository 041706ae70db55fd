package dev.dvt.activities;

import dev.dvt.federation.connector.Step;
import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import dev.dvt.project.PreparedRun;
import dev.dvt.project.Project;
import dev.dvt.workflows.RunActivities;
import dev.dvt.workflows.RunPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The activities of a run, each a call into the dbt side. */
public record RunSteps(Function<String, RunSession> sessions) implements RunActivities {
    private interface Body<T> {
        T apply(RunSession session, PreparedRun prepared, Step step);
    }

    @Override
    public RunPlan prepare(String run) {
        return call(run, "prepare", (session, prepared, _) -> {
            Project project = session.project();
            if (prepared.whollyStandard()) {
                return new RunPlan(true, List.of(), 0, false, false);
            }
            session.emit(new RunEvent.Selected(
                    prepared.summary(),
                    prepared.nodes(),
                    project.threads(),
                    project.profile().defaultOutput().name()));
            Map<String, Integer> positions = new HashMap<>();
            prepared.nodes().forEach(node -> positions.put(node.uniqueId(), positions.size()));
            List<RunPlan.Node> nodes = prepared.nodes().stream()
                    .map(node -> new RunPlan.Node(
                            node.federated() ? node.uniqueId() : null,
                            node.waitsFor().stream().map(positions::get).toList()))
                    .toList();
            return new RunPlan(
                    false,
                    nodes,
                    project.threads(),
                    project.invocation().failFast(),
                    prepared.defaultTargetFile().isPresent());
        });
    }

    @Override
    public int runPlain(String run) {
        return call(run, "dbt", (session, prepared, step) -> prepared.runPlain(session.dbtListener(false), step));
    }

    @Override
    public boolean runStartHooks(String run) {
        return call(run, "on-run-start", (session, prepared, step) -> {
            List<NodeResult> hooks = prepared.runStartHooks(session.dbtListener(true), step);
            hooks.forEach(session.ledger()::record);
            return hooks.stream().noneMatch(NodeResult::failed);
        });
    }

    @Override
    public List<Integer> runStandard(String run, List<Integer> nodes) {
        return call(run, "dbt", (session, prepared, step) -> {
            List<String> ids = nodes.stream()
                    .map(node -> prepared.nodes().get(node).uniqueId())
                    .toList();
            List<NodeResult> results = prepared.runStandard(ids, session.dbtListener(true), step);
            results.forEach(session.ledger()::record);
            Set<String> blocking = results.stream()
                    .filter(NodeResult::blocksDescendants)
                    .map(NodeResult::uniqueId)
                    .collect(Collectors.toSet());
            return nodes.stream()
                    .filter(node -> blocking.contains(prepared.nodes().get(node).uniqueId()))
                    .toList();
        });
    }

    @Override
    public int finish(String run, boolean cancelled) {
        return call(run, "finish", (session, prepared, step) -> {
            Map<String, NodeResult> recorded = session.ledger().results();
            List<NodeResult> ofNodes = new ArrayList<>();
            for (Node node : prepared.nodes()) {
                NodeResult result = recorded.remove(node.uniqueId());
                if (result == null) {
                    result = NodeResult.skipped(node.uniqueId());
                    session.emit(new RunEvent.NodeEnded(result));
                }
                ofNodes.add(result);
            }
            List<NodeResult> results = new ArrayList<>(recorded.values());
            results.sort(Comparator.comparing(NodeResult::uniqueId));
            results.addAll(ofNodes);
            if (!cancelled) {
                results.addAll(prepared.runEndHooks(ofNodes, session.dbtListener(true), step));
            }
            Duration elapsed = Duration.between(session.bench().clock(), Instant.now());
            prepared.writeResults(results, elapsed);
            session.emit(new RunEvent.RunEnded(results, elapsed.toMillis() / 1000.0, cancelled));
            // A node is skipped only after a failure, even where that failure could not be recorded.
            return results.stream().anyMatch(NodeResult::blocksDescendants) ? 1 : 0;
        });
    }

    private <T> T call(String run, String name, Body<T> body) {
        RunSession session = sessions.apply(run);
        return new StepRunner(session, "", name).call(step -> body.apply(session, session.prepared(step), step));
    }
}
