package dev.dvt.cli;

import dev.dvt.activities.RunRequest;
import dev.dvt.federation.store.Store;
import dev.dvt.project.Invocation;
import dev.dvt.project.Project;
import dev.dvt.project.ScheduleSetting;
import dev.dvt.worker.RemoteTemporal;
import dev.dvt.worker.Schedules;
import dev.dvt.workflows.ScheduledWorkflow.ScheduleRef;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** {@code dvt schedule}: makes Temporal's schedules match dvt_project.yml, lists them, and pauses, resumes or fires one. */
record ScheduleCommand(Workspace workspace, Schedules schedules, Console console) {
    private static final List<String> ACTIONS = List.of("apply", "list", "pause", "resume", "trigger");

    static int run(Command command) {
        String queue = command.takeQueue();
        String action = command.words()
                .takeOperand()
                .filter(ACTIONS::contains)
                .orElseThrow(() -> Words.usage(
                        "Cannot tell what to do with the schedules",
                        "follow schedule with one of " + String.join(", ", ACTIONS)));
        String name = action.equals("apply") || action.equals("list")
                ? ""
                : command.words()
                        .takeOperand()
                        .orElseThrow(() -> Words.usage(
                                "Cannot tell which schedule to " + action, "name one that dvt schedule list shows"));
        try (Workspace workspace = command.open();
                RemoteTemporal temporal = new RemoteTemporal(command.shell().environment(), queue)) {
            if (!temporal.hasWorker()) {
                command.console().warn("Note", "No worker is polling " + temporal.describe());
            }
            new ScheduleCommand(
                            workspace,
                            new Schedules(temporal, workspace.project().name()),
                            command.console())
                    .act(action, name, command.words().rest());
            return 0;
        }
    }

    private void act(String action, String name, List<String> flags) {
        switch (action) {
            case "apply" -> apply(flags);
            case "list" -> list();
            case "pause" -> change(schedules::pause, "Paused", name);
            case "resume" -> change(schedules::resume, "Resumed", name);
            default -> change(schedules::trigger, "Triggered", name);
        }
    }

    private void change(Consumer<String> change, String done, String name) {
        change.accept(name);
        console.info("Note", done + " schedule " + name);
    }

    private void apply(List<String> flags) {
        List<ScheduleSetting> settings = workspace.project().settings().schedules();
        // Every command is read before the first schedule changes.
        List<Project> commands =
                settings.stream().map(setting -> open(setting, flags)).toList();
        Store store = workspace.runs().store();
        for (int index = 0; index < settings.size(); index++) {
            ScheduleSetting setting = settings.get(index);
            List<String> earlier = store.list(key(setting.name()));
            String version =
                    key(setting.name()) + "/" + workspace.runs().newRun().id();
            RunRequest.snapshot(commands.get(index), schedules.queue(), store, version);
            boolean created = schedules.apply(
                    setting,
                    new ScheduleRef(
                            workspace.runs().location(), workspace.project().name(), setting.name(), version));
            // The newest two stay, for a firing that has begun, and in case the last apply failed.
            earlier.reversed().stream().skip(2).forEach(store::delete);
            console.info("Note", (created ? "Created" : "Updated") + " schedule " + setting.name());
        }
        for (String name : applied()
                .filter(name ->
                        settings.stream().noneMatch(setting -> setting.name().equals(name)))
                .toList()) {
            if (schedules.standing(name).isPresent()) {
                change(schedules::delete, "Removed", name);
            }
            store.delete(key(name));
        }
        list();
    }

    private Project open(ScheduleSetting setting, List<String> flags) {
        List<String> arguments =
                Stream.concat(flags.stream(), setting.arguments().stream()).toList();
        return Project.open(Invocation.parse(
                setting.verb(),
                arguments,
                workspace.shell().directory(),
                workspace.shell().environment()));
    }

    private void list() {
        List<String> names = Stream.concat(
                        workspace.project().settings().schedules().stream().map(ScheduleSetting::name), applied())
                .distinct()
                .toList();
        console.data(names.isEmpty() ? "dvt_project.yml has no schedules" : row("SCHEDULE", "STATE", "NEXT", "LAST"));
        for (String name : names) {
            console.data(schedules
                    .standing(name)
                    .map(standing -> row(
                            name,
                            standing.paused() ? "paused" : "active",
                            time(standing.next().filter(_ -> !standing.paused())),
                            time(standing.last())))
                    .orElseGet(() -> row(name, "not applied", "-", "-")));
        }
    }

    private static String row(String name, String state, String next, String last) {
        return "%-23s %-13s%-22s%s".formatted(name, state, next, last);
    }

    private static String time(Optional<Instant> time) {
        return time.map(instant -> instant.truncatedTo(ChronoUnit.SECONDS).toString())
                .orElse("-");
    }

    private Stream<String> applied() {
        return workspace.runs().store().list("schedules/" + workspace.project().name()).stream()
                .map(key -> key.substring(key.lastIndexOf('/') + 1));
    }

    private String key(String name) {
        return "schedules/" + workspace.project().name() + "/" + name;
    }
}
