package dev.dvt.connectors.csv;

import dev.dvt.federation.connector.Output;
import dev.dvt.federation.types.DataType;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What an output says of spellings that its CSV files leave open.
 *
 * @param preferred the readings that win where a column allows two
 * @param seed null unless the file is a seed
 */
public record CsvSettings(Set<Reading> preferred, @Nullable SeedRules seed) {
    /**
     * What a seed's config says of its file.
     *
     * @param delimiter null where the file must show it
     * @param declared the type in column_types for a name in the file. Such a column is given out as text, in which a
     *     number or date is spelled as DuckDB reads it, and any other value as the file has it
     */
    public record SeedRules(@Nullable Character delimiter, Function<String, Optional<DataType>> declared) {}

    public static CsvSettings of(SeedRules seed) {
        return new CsvSettings(Set.of(), seed);
    }

    public static CsvSettings of(Output output) {
        Set<Reading> preferred = EnumSet.noneOf(Reading.class);
        output.text("date_order")
                .ifPresent(order -> preferred.add(
                        switch (order.toLowerCase(Locale.ROOT)) {
                            case "dmy" -> Reading.DAY_FIRST;
                            case "mdy" -> Reading.MONTH_FIRST;
                            default ->
                                throw output.invalid(
                                        "date_order is neither dmy nor mdy: " + order, "correct date_order");
                        }));
        output.text("decimal_mark")
                .ifPresent(mark -> preferred.add(
                        switch (mark) {
                            case "." -> Reading.DECIMAL_POINT;
                            case "," -> Reading.DECIMAL_COMMA;
                            default ->
                                throw output.invalid(
                                        "decimal_mark is neither . nor ,: " + mark, "correct decimal_mark");
                        }));
        return new CsvSettings(preferred, null);
    }
}
