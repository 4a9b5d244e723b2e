package dev.observer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.SerializationUtils;

class DatabaseEventTest {

    @ParameterizedTest
    @CsvSource({
        "main, orders, orders, true",
        "main, orders, ORD*, true",
        "main, orders, main.orders, true",
        "main, orders, '\"ORDERS\"', false",
        "billing, invoice, invoice, false",
        "billing, invoice, *, false",
        "billing, invoice, bill*.*, true",
        "main, a.b, a.b, false",
        "main, a.b, '\"a.b\"', true"
    })
    void matchesTablePatterns(String schema, String table, String pattern, boolean expected) {
        assertThat(ChangesMissed.builder("why").table(schema, table).build().affects(pattern))
                .isEqualTo(expected);
    }

    @Test
    void keepsRowDataOutOfItsText() {
        Row row = Row.of(Map.of("name", "private"));
        RowChange change =
                RowChange.builder(Operation.INSERT, "users").key(row).after(row).build();

        assertThat(change + " " + ChangeSet.builder(List.of(change)).build())
                .contains("INSERT users")
                .doesNotContain("private");
        assertThat(change.changedColumns()).containsExactly("name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1-2", "g-1-1", "1-1-", "1-1-1-1", "1-1-99999999999999999999"})
    void refusesATextThatIsNoPosition(String text) {
        assertThatThrownBy(() -> Position.parse(text)).hasMessageContaining("not a position");
    }

    static Stream<DatabaseEvent> events() {
        Row row = Row.of(Map.of("id", 1L, "tags", List.of("a")));
        RowChange change = RowChange.builder(Operation.UPDATE, "t")
                .dataSource("other")
                .schema("s")
                .key(row)
                .before(row)
                .after(row)
                .rowId(1)
                .context(Map.of("user", "ann"))
                .build();
        return Stream.of(
                change,
                ChangeSet.builder(List.of(change))
                        .dataSource("other")
                        .last(false)
                        .build(),
                SchemaChange.builder(SchemaChange.Kind.RENAMED, "t")
                        .dataSource("other")
                        .previousTable("u")
                        .columnsAfter(List.of("id"))
                        .build(),
                ChangesMissed.builder("why").dataSource("other").table("t").build(),
                SnapshotSignal.builder(SnapshotSignal.Kind.STARTED)
                        .dataSource("other")
                        .table("s", "t")
                        .build());
    }

    @ParameterizedTest
    @MethodSource("events")
    void losesNothingInSerialization(DatabaseEvent event) {
        DatabaseEvent copy = SerializationUtils.clone(event);

        assertThat(copy.dataSource()).isEqualTo("other").isEqualTo(copy.getSource());
        assertThat(copy).usingRecursiveComparison().isEqualTo(event);
    }
}
