package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Splits a filter with a long list of keys into filters that share no row, since each term is exact. */
final class KeyBatches {
    /** Half the smallest default of max_allowed_packet. */
    private static final int MAX_CHARACTERS = 2_000_000;

    private KeyBatches() {}

    /** @param length how many characters a filter takes in SQL */
    static List<Filter> of(Filter filter, ToIntFunction<Filter> length) {
        List<Filter> parts = filter instanceof Filter.All all ? all.parts() : List.of(filter);
        for (int position = 0; position < parts.size(); position++) {
            if (parts.get(position) instanceof Filter.Term term && term.operator() == Filter.Operator.IN) {
                List<List<String>> batches = split(term, length);
                if (batches.size() > 1) {
                    List<Filter> others = new ArrayList<>(parts);
                    others.remove(position);
                    return batches.stream()
                            .map(keys -> new Filter.Term(term.column(), term.operator(), keys))
                            .<Filter>map(batch -> new Filter.All(Stream.concat(others.stream(), Stream.of(batch))
                                    .toList()))
                            .toList();
                }
            }
        }
        return List.of(filter);
    }

    private static List<List<String>> split(Filter.Term term, ToIntFunction<Filter> length) {
        int count = length.applyAsInt(term) / MAX_CHARACTERS + 1;
        return term.values().stream()
                .distinct()
                .gather(Gatherers.windowFixed(Math.ceilDiv(term.values().size(), count)))
                .toList();
    }
}
