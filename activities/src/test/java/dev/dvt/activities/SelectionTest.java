package dev.dvt.activities;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import dev.dvt.workflows.RunPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SelectionTest {
    private static Node model(int number, Integer... parents) {
        return new Node(
                "m" + number,
                "m" + number,
                "model",
                "f_table",
                "",
                "",
                true,
                Arrays.stream(parents).map(parent -> "m" + parent).toList());
    }

    @Test
    void aLaterPageLeavesOutWhatAnEarlierFailureBlocks() {
        int first = RunPlan.MAX_MODELS;
        List<Node> nodes = new ArrayList<>(
                IntStream.range(0, first).mapToObj(number -> model(number)).toList());
        nodes.addAll(List.of(
                model(first, 0),
                model(first + 1, 1),
                model(first + 2, first + 1),
                model(first + 3, 0, first),
                model(first + 4, 2)));
        Selection selection = new Selection(nodes);
        assertThat(selection.page(0, Map.of(), Node::name).next()).isEqualTo(first);

        Map<String, NodeResult> earlier = Map.of(
                "m0", new NodeResult("m0", NodeResult.SUCCESS, null, 0, 0, null, null),
                "m1", new NodeResult("m1", NodeResult.ERROR, null, 0, 0, null, null));
        Selection.Page last = selection.page(first, earlier, Node::name);
        assertThat(last.nodes()).extracting(RunPlan.Node::position).containsExactly(first, first + 3);
        assertThat(last.nodes().getLast().waitsFor()).containsExactly(0);
        assertThat(last.next()).isZero();
    }
}
