package dev.observer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EventJsonTest {

    private static final JsonMapper JSON = new JsonMapper();
    private static final Position POSITION = Position.parse("a-1-2");
    private static final RowChange CHANGE = RowChange.builder(Operation.UPDATE, "orders")
            .position(POSITION)
            .occurredAt(Instant.parse("2024-02-29T10:20:30Z"))
            .key(Row.of(Map.of("id", 1L)))
            .before(Row.of(Collections.singletonMap("at", null)))
            .after(Row.of(Map.of("at", List.of(OffsetDateTime.parse("2024-02-29T10:20Z")), "bytes", new byte[] {1})))
            .context(Map.of("who", "ann"))
            .build();

    record Order(long id) {}

    private static JsonNode written(int jackson, Object value) throws Exception {
        return JSON.readTree(
                jackson == 2 ? new ObjectMapper().writeValueAsString(value) : JSON.writeValueAsString(value));
    }

    private static void assertHas(JsonNode actual, String expected) {
        assertThat(actual.properties()).containsAll(JSON.readTree(expected).properties());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void writesAChangeWithItsRows(int jackson) throws Exception {
        assertHas(written(jackson, CHANGE), """
                {"type": "RowChange", "id": "a-1-2", "transactionId": "a-1", "position": "a-1-2", "dataSource": "dataSource",
                 "occurredAt": "2024-02-29T10:20:30Z", "schema": "main", "table": "orders", "operation": "UPDATE",
                 "key": {"id": 1}, "before": {"at": null}, "after": {"at": ["2024-02-29T10:20:00Z"], "bytes": "AQ=="}, "timestamp": 1709202030000}""");
        assertThat(written(jackson, CHANGE).toString()).doesNotContain("context", "ann");
        JsonNode typed =
                written(jackson, Change.builder(CHANGE).after(new Order(1)).build());
        assertHas(typed, """
                {"operation": "UPDATE", "before": null, "after": {"id": 1}}""");
        assertThat(typed.get("row")).isEqualTo(written(jackson, CHANGE));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void writesTheOtherEvents(int jackson) throws Exception {
        assertThat(written(jackson, ChangeSet.builder(List.of(CHANGE)).build()).at("/changes/0"))
                .isEqualTo(written(jackson, CHANGE));
        assertHas(written(jackson, ChangesMissed.builder("lost").table("t").build()), """
                {"type": "ChangesMissed", "reason": "lost", "tables": ["t"]}""");
        assertHas(
                written(
                        jackson,
                        SchemaChange.builder(SchemaChange.Kind.CREATED, "t")
                                .columnsAfter(List.of("id"))
                                .build()),
                """
                {"type": "SchemaChange", "kind": "CREATED", "table": "t", "columnsAfter": ["id"], "requiresReread": true}""");
        assertHas(
                written(
                        jackson,
                        SnapshotSignal.builder(SnapshotSignal.Kind.STARTED)
                                .table("main", "t")
                                .build()),
                """
                {"type": "SnapshotSignal", "kind": "STARTED", "tables": ["t"]}""");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void readsAPositionBack(int jackson) throws Exception {
        String text = written(jackson, POSITION).toString();
        assertThat(
                        jackson == 2
                                ? new ObjectMapper().readValue(text, Position.class)
                                : JSON.readValue(text, Position.class))
                .isEqualTo(POSITION);
    }
}
