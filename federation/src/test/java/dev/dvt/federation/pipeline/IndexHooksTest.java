package dev.dvt.federation.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.connector.Index;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexHooksTest {
    private final IndexHooks hooks = new IndexHooks(
            "orders",
            () -> List.of(
                    new Index("orders_pkey", true, true, "id"),
                    new Index("by_day", false, false, "day,\"Shop\""),
                    new Index("positive", false, false, "")));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "alter table \"db\".\"s\".\"orders\" add primary key (id)",
                "ALTER TABLE `s`.`orders` ADD CONSTRAINT pk PRIMARY KEY (`id`), ADD INDEX (day, shop);",
                "-- for reports\n create index concurrently on s.orders using btree (day desc, \"Shop\")",
                "create index by_day on orders (day, shop); alter table orders add constraint positive check (id > 0)"
            })
    void leavesOutWhatStands(String hook) {
        assertThat(hooks.stillDue(List.of(hook))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create index on other (day, shop)",
                "create unique index on orders (day, shop)",
                "create index by_day on orders (day)",
                "create index on orders (id) where day is null",
                "drop index by_day; create index by_day on orders (day, shop)",
                "alter table orders add primary key (id), add column n int",
                "insert into log values ('; create index on orders (id);')"
            })
    void runsAllElse(String hook) {
        assertThat(hooks.stillDue(List.of(hook))).containsExactly(hook);
    }
}
