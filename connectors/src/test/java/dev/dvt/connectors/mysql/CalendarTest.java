package dev.dvt.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CalendarTest {
    @Test
    void agreesWithJavaOnEveryDay() {
        IntStream wrong = IntStream.rangeClosed(Calendar.FIRST_DAY, Calendar.LAST_DAY)
                .filter(day -> {
                    LocalDate date = LocalDate.ofEpochDay(day);
                    return Calendar.digits(day)
                                    != date.getYear() * 10_000 + date.getMonthValue() * 100 + date.getDayOfMonth()
                            || Calendar.epochDay(date.getYear(), date.getMonthValue(), date.getDayOfMonth()) != day;
                });
        assertThat(wrong.limit(3)).isEmpty();
    }
}
