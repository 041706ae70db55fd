package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides which inputs wait for the join keys of which others. Inputs are taken from the smallest up, each expected to
 * shrink by the keys of those before it, so a filter reaches along a chain of joins and no input waits for itself.
 */
final class JoinKeys {
    private static final Set<Kind> KEY_KINDS =
            Set.of(Kind.TEXT, Kind.UUID, Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);

    /** Stands for a file, whose size is learnt by reading it. */
    private static final double UNKNOWN_FILE_ROWS = 1000;

    /** Sending a key costs about as much as reading this many rows. */
    private static final double ROWS_PER_KEY = 8;

    private final Sandbox sandbox;
    private final Thresholds thresholds;
    private final List<Plan.Read> reads;
    private final Map<Integer, Double> expected = new HashMap<>();
    private final Map<Integer, List<Plan.Keys>> keys = new HashMap<>();

    private JoinKeys(Sandbox sandbox, Thresholds thresholds, List<Plan.Read> reads) {
        this.sandbox = sandbox;
        this.thresholds = thresholds;
        this.reads = reads;
    }

    /** The reads, with keys where they may pay. */
    static List<Plan.Read> add(
            Sandbox sandbox, Thresholds thresholds, JsonNode plan, Reads uses, List<Plan.Read> reads) {
        JoinKeys planned = new JoinKeys(sandbox, thresholds, reads);
        List<Integer> waiting = new ArrayList<>(IntStream.range(0, reads.size())
                .filter(input -> !reads.get(input).wanted().isEmpty())
                .boxed()
                .toList());
        if (waiting.size() < 2 || waiting.stream().noneMatch(planned::isLarge)) {
            return reads;
        }
        planned.choose(waiting, new JoinEdges(plan), uses);
        return IntStream.range(0, reads.size())
                .mapToObj(input -> reads.get(input).narrowedBy(planned.keys.getOrDefault(input, List.of())))
                .toList();
    }

    private void choose(List<Integer> waiting, JoinEdges edges, Reads uses) {
        waiting.forEach(input -> expected.put(
                input, rows(input) * (reads.get(input).filter().equals(Filter.EVERY_ROW) ? 1 : uses.share(input))));
        List<Integer> order = new ArrayList<>();
        while (!waiting.isEmpty()) {
            int donor =
                    waiting.stream().min(Comparator.comparing(this::expected)).orElseThrow();
            waiting.remove(Integer.valueOf(donor));
            order.add(donor);
            waiting.stream()
                    .filter(input -> !uses.usesOf(input).isEmpty())
                    .flatMap(input -> edges.of(input).stream())
                    .filter(edge -> edge.donor().input() == donor)
                    .sorted(Comparator.comparing(JoinEdges.Edge::toString))
                    .forEach(this::offer);
        }
        // A small input waits only if that narrows a large one.
        for (int input : order.reversed()) {
            if (!isLarge(input)
                    && keys.values().stream().flatMap(List::stream).noneMatch(key -> key.donor() == input)) {
                keys.remove(input);
            }
        }
    }

    private void offer(JoinEdges.Edge edge) {
        int input = edge.narrowed().input();
        int donor = edge.donor().input();
        Column column = reads.get(input).columns().get(edge.narrowed().column());
        Column donated = reads.get(donor).columns().get(edge.donor().column());
        Optional<SqlTable> table = sandbox.tables().get(input).sql();
        if (table.isEmpty() || !canMatch(column.type(), donated.type())) {
            return;
        }
        // Without statistics, the donor is taken to have a row for each value, unless it has no filter that says so.
        double rows = rows(input);
        double values = sandbox.estimates()
                .distinct(new Value.Origin(table.get(), column.name()))
                .orElse(Math.round(expected(donor) < rows(donor) ? Math.min(rows, rows(donor)) : rows));
        double share = expected(donor) / Math.max(1, values);
        // The estimate may be well off, and waiting for a small donor costs little.
        if (share <= thresholds.keyShare() * 2) {
            double most = thresholds.keyShare()
                    * Math.max(1, isLarge(input) ? Math.min(values, 4 * rows / ROWS_PER_KEY) : 2 * values);
            keys.computeIfAbsent(input, _ -> new ArrayList<>())
                    .add(new Plan.Keys(
                            column.name(), donor, donated.name(), (int) Math.min(Filter.MAX_KEYS, Math.ceil(most))));
            expected.put(input, expected(input) * Math.min(1, share));
        }
    }

    private static boolean canMatch(DataType column, DataType donated) {
        return Range.of(column).isPresent()
                ? Range.of(donated).isPresent()
                : KEY_KINDS.contains(column.kind()) && column.kind() == donated.kind();
    }

    private double expected(int input) {
        return expected.getOrDefault(input, 0.0);
    }

    private double rows(int input) {
        return sandbox.tables().get(input).sql().map(Estimates::rows).orElse(UNKNOWN_FILE_ROWS);
    }

    private boolean isLarge(int input) {
        return sandbox.tables().get(input).sql().isPresent() && rows(input) >= thresholds.largeRows();
    }
}
