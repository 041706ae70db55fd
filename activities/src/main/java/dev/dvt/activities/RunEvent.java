package dev.dvt.activities;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.dvt.project.DbtEvent;
import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import java.util.List;

/** What a run tells whoever follows it. All text is free of secrets. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(RunEvent.Selected.class),
    @JsonSubTypes.Type(RunEvent.FromDbt.class),
    @JsonSubTypes.Type(RunEvent.ModelStarted.class),
    @JsonSubTypes.Type(RunEvent.Progress.class),
    @JsonSubTypes.Type(RunEvent.Note.class),
    @JsonSubTypes.Type(RunEvent.NodeEnded.class),
    @JsonSubTypes.Type(RunEvent.RunEnded.class)
})
public sealed interface RunEvent {
    /** The selection has passed every refusal, and holds a federated model. */
    record Selected(String summary, List<Node> nodes, int threads, String target) implements RunEvent {}

    /** @param partial whether dbt was given only some of the run's nodes, so that its banners and tally mislead */
    record FromDbt(DbtEvent event, boolean partial) implements RunEvent {}

    record ModelStarted(String id) implements RunEvent {}

    /** Sent several times a second while a step runs, and once more when it ends. */
    record Progress(String id, String step, long rows, double seconds, boolean ended) implements RunEvent {}

    record Note(String id, String text) implements RunEvent {}

    /** The end of a node that dbt has not reported itself. */
    record NodeEnded(NodeResult result) implements RunEvent {}

    record RunEnded(List<NodeResult> results, double seconds, boolean cancelled) implements RunEvent {}
}
