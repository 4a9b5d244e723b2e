package dev.observer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowTest {

    enum Status {
        NEW,
        PAID
    }

    record Order(long id, Status status, BigDecimal unitPrice, List<Long> tags) {}

    static class Bean {
        private boolean paid;

        public void setPaid(boolean paid) {
            this.paid = paid;
        }
    }

    private static Row one(Object value) {
        return Row.of(Collections.singletonMap("c", value));
    }

    @Test
    void prefersTheExactNameAndListsTheColumnsForAnUnknownOne() {
        Row row = Row.of(new TreeMap<>(Map.of("ID", 1, "id", 2, "name", 3)));

        assertThat(List.of(row.get("ID"), row.get("id"), row.get("NAME"))).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> row.get("nam")).hasMessageContaining("[ID, id, name]");
    }

    static Stream<Arguments> conversions() {
        Instant time = Instant.parse("2024-02-29T10:20:30Z");
        return Stream.of(
                Arguments.of(7L, 7),
                Arguments.of(7.0, 7L),
                Arguments.of(0.1, new BigDecimal("0.1")),
                Arguments.of(1L, true),
                Arguments.of(0L, false),
                Arguments.of("PAID", Status.PAID),
                Arguments.of(1L, Status.PAID),
                Arguments.of(new UUID(1, 2).toString(), new UUID(1, 2)),
                Arguments.of(new byte[16], new UUID(0, 0)),
                Arguments.of("2024-02-29 10:20:30", time),
                Arguments.of("2024-02-29T10:20:30.000Z", time),
                Arguments.of("2024-02-29 12:20:30+02:00", time),
                Arguments.of("2024-02-29 12:20:30+02", time),
                Arguments.of(time.getEpochSecond(), time),
                Arguments.of(time.toEpochMilli(), time),
                Arguments.of(2460369.930902778, time),
                Arguments.of(time.atOffset(ZoneOffset.UTC), time),
                Arguments.of(OffsetDateTime.MAX, Instant.MAX),
                Arguments.of("2024-02-29", LocalDate.of(2024, 2, 29)),
                Arguments.of("10:20", LocalTime.of(10, 20)),
                Arguments.of("10:20:30", java.sql.Time.valueOf("10:20:30")),
                Arguments.of(LocalTime.of(10, 20), java.sql.Time.valueOf("10:20:00")),
                Arguments.of("-315619200000", Instant.parse("1960-01-01T00:00:00Z")),
                Arguments.of("2024-02-29 10:20", LocalDateTime.of(2024, 2, 29, 10, 20)),
                Arguments.of(LocalDate.of(2024, 2, 29), "2024-02-29"));
    }

    @ParameterizedTest
    @MethodSource("conversions")
    void convertsAsASpringUserExpects(Object stored, Object expected) {
        assertThat((Object) one(stored).get("c", expected.getClass())).isEqualTo(expected);
    }

    static Stream<Arguments> misfits() {
        return Stream.of(
                Arguments.of(3_000_000_123L, Integer.class),
                Arguments.of(1.123, Long.class),
                Arguments.of("x123", Status.class),
                Arguments.of(123L, Status.class),
                Arguments.of("2023-02-29 00:00:00.123", Instant.class),
                Arguments.of(null, int.class));
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void refusesAValueThatDoesNotFitWithoutQuotingIt(Object stored, Class<?> type) {
        assertThatThrownBy(() -> one(stored).get("c", type))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("\"c\"")
                .hasMessageNotContaining("123")
                .hasNoCause();
    }

    @Test
    void fillsRecordsAndBeans() {
        Row row = Row.of(Map.of("id", 1L, "status", "NEW", "unit_price", 2.5, "tags", List.of(3), "paid", 1L));

        assertThat(row.as(Order.class)).isEqualTo(new Order(1, Status.NEW, new BigDecimal("2.5"), List.of(3L)));
        assertThat(row.as(Bean.class).paid).isTrue();
        assertThatThrownBy(() -> Row.of(Map.of("status", "NEW")).as(Order.class))
                .hasMessageContaining("needs \"id\"");
    }

    @Test
    void cannotBeChangedThroughAnArrayAndComparesItByContent() {
        byte[] bytes = {1};
        Row row = one(bytes);
        bytes[0] = 2;
        ((byte[]) row.get("c"))[0] = 3;

        assertThat(row)
                .isEqualTo(one(new byte[] {1}))
                .hasSameHashCodeAs(one(new byte[] {1}))
                .isNotEqualTo(one(bytes));
    }
}
