package dev.dvt.project;

import static java.util.stream.Collectors.groupingBy;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the unit tests of federated models: dbt does, in DuckDB's dialect, on fixtures typed as the real inputs are. */
record UnitTests(Workspace workspace, Digest digest, RunResults results, MirrorInputs inputs, Deferral deferral) {
    /** One process for each model, as a fixture knows its input only by name. */
    List<NodeResult> run(List<Resource> tests, DbtListener listener, Step step) {
        List<NodeResult> all = new ArrayList<>();
        tests.stream()
                .collect(groupingBy(test -> test.parents().getFirst(), LinkedHashMap::new, Collectors.toList()))
                .forEach((model, own) -> all.addAll(run(digest.get(model), own, listener, step)));
        return all;
    }

    private List<NodeResult> run(Resource model, List<Resource> tests, DbtListener listener, Step step) {
        List<String> ids = tests.stream().map(Resource::id).toList();
        LastError lastError = new LastError(event -> {
            if (!event.level().equals("debug") && event.uniqueId() != null) {
                listener.on(event);
            }
        });
        Map<String, NodeResult> reported = Map.of();
        String failure;
        try {
            Path artifacts = workspace
                    .duckDialect()
                    .test(
                            tests.stream().map(Resource::selector).toList(),
                            workspace.edits(digest),
                            fixtures(model),
                            lastError,
                            step);
            reported = results.collect(artifacts, ids);
            failure = lastError.text();
        } catch (DvtException unreadable) {
            step.throwIfCancelled();
            failure = unreadable.code().id() + " " + unreadable.getMessage();
        }
        List<NodeResult> all = new ArrayList<>();
        for (String id : ids) {
            all.add(reported.getOrDefault(
                    id, new NodeResult(id, NodeResult.ERROR, workspace.project().redact(failure), 0, 0, null, null)));
        }
        return all;
    }

    private Map<String, String> fixtures(Resource model) {
        Map<String, String> variables = new HashMap<>();
        for (Resource input :
                Stream.concat(Stream.of(model), digest.inputs(model).stream()).toList()) {
            if (input.address() != null && inputs.exists(deferral.address(input))) {
                // The fixture's own id, which switches.sql sees: model.package.name, or model.package.source__table.
                String[] id = input.id().split("\\.", -1);
                String name = id[0].equals("source") ? id[2] + "__" + id[3] : id[2];
                variables.put("DVT_FIXTURE_" + InputNames.key(name), inputs.stubColumns(deferral.input(input)));
            }
        }
        return variables;
    }
}
