package dev.dvt.connectors.csv;

import dev.dvt.federation.connector.Output;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/**
 * What an output says of spellings that its CSV files leave open.
 *
 * @param preferred the readings that win where a column allows two
 */
public record CsvSettings(Set<Reading> preferred) {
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
        return new CsvSettings(preferred);
    }
}
