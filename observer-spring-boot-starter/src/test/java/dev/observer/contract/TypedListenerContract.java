package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.convert.converter.Converter;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Listeners that take a {@code Change<T>}. */
@OnDatabases
public class TypedListenerContract extends ContractTest {

    @Table(name = "orders")
    static class Order {
        @Id
        Long id;

        @Column(name = "state")
        String status;

        @Convert(converter = Reversed.class)
        String secret;

        @ManyToOne
        Order parent;

        @Override
        public String toString() {
            return id + " " + status + " " + secret + " " + parent;
        }
    }

    static class Reversed implements AttributeConverter<String, String> {
        @Override
        public String convertToDatabaseColumn(String text) {
            return new StringBuilder(text).reverse().toString();
        }

        @Override
        public String convertToEntityAttribute(String text) {
            return convertToDatabaseColumn(text);
        }
    }

    record OrderLine(long id, Optional<String> note) {}

    abstract static class Batches<T> {
        final List<T> rows = new CopyOnWriteArrayList<>();

        @ChangeListener(durable = "lines")
        void on(List<Change<T>> changes) {
            changes.forEach(change -> rows.add(change.after()));
        }
    }

    static class Orders extends Batches<OrderLine> {
        final List<String> all = new CopyOnWriteArrayList<>();
        final List<Long> paid = new CopyOnWriteArrayList<>();

        @ChangeListener
        void any(Change<Order> change) {
            all.add(change.operation() + " " + change.before() + " > " + change.after() + " "
                    + change.row().key());
        }

        @ChangeListener(
                operations = Operation.UPDATE,
                condition = "#order.after().toString().contains('PAID') && #event.table() == 'orders'")
        void paid(Change<Order> order) {
            paid.add(order.after().id);
        }
    }

    @Test
    void findsTheTableByTheTypeAndBindsBothRows() {
        database.execute(
                "CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT, secret TEXT, parent INTEGER)",
                "CREATE TABLE order_line (id INTEGER PRIMARY KEY)");
        Orders orders = new Orders();
        TestApp app = start(orders, "observer.tables=");
        app.execute(
                "INSERT INTO orders VALUES (1, 'NEW', 'cba', 1)",
                "UPDATE orders SET state = 'PAID'",
                "UPDATE orders SET state = 'SENT'",
                "DELETE FROM orders",
                "INSERT INTO order_line VALUES (1)",
                "ALTER TABLE order_line ADD COLUMN note TEXT",
                "INSERT INTO order_line VALUES (2, 'gift')");
        app.awaitDelivery();

        assertThat(orders.all)
                .containsExactly(
                        "INSERT null > 1 NEW abc null {id=1}",
                        "UPDATE 1 NEW abc null > 1 PAID abc null {id=1}",
                        "UPDATE 1 PAID abc null > 1 SENT abc null {id=1}",
                        "DELETE 1 SENT abc null > null {id=1}");
        assertThat(orders.paid).containsExactly(1L);
        assertThat(orders.rows)
                .containsExactly(new OrderLine(1, Optional.empty()), new OrderLine(2, Optional.of("gift")));
    }

    record Cents(long amount) {}

    enum Size {
        SMALL,
        LARGE
    }

    record Address(String streetName) {}

    record Parcel(
            Cents price,
            Size size,
            Address address,
            List<Address> stops,
            Map<String, Integer> counts,
            JsonNode tree,
            com.fasterxml.jackson.databind.JsonNode olderTree) {}

    static class Parcels {
        final List<Parcel> heard = new CopyOnWriteArrayList<>();

        @Bean
        static Converter<BigDecimal, Cents> cents() {
            return price -> new Cents(price.movePointRight(2).longValueExact());
        }

        @Bean
        static Converter<Integer, Size> size() {
            return litres -> litres > 0 ? Size.SMALL : Size.LARGE;
        }

        @Bean
        static JsonMapper mapper() {
            return JsonMapper.builder()
                    .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
                    .build();
        }

        @ChangeListener(tables = "t")
        void on(List<Change<Parcel>> changes) {
            changes.forEach(change -> heard.add(change.after()));
        }
    }

    @Test
    void convertsByTheApplicationsBeansAndLosesOnlyTheRowThatDoesNotFit() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, price NUMERIC(9, 2), size INTEGER, address JSON,"
                + " stops JSON, counts JSON, tree JSON, older_tree JSON)");
        TestApp app = start(Parcels.class);
        app.execute("""
                INSERT INTO t VALUES
                  (1, 2.5, 1, '{"street-name": "High"}', '[{"street-name": "Low"}]', '{"a": 1}', '"text"', '{"b": 2}'),
                  (2, 1, 1, '[]', NULL, NULL, NULL, NULL),
                  (3, NULL, NULL, 'null', NULL, NULL, NULL, NULL)""");
        app.awaitDelivery();

        assertThat(app.bean(Parcels.class).heard)
                .containsExactly(
                        new Parcel(
                                new Cents(250),
                                Size.SMALL,
                                new Address("High"),
                                List.of(new Address("Low")),
                                Map.of("a", 1),
                                new JsonMapper().readTree("\"text\""),
                                new com.fasterxml.jackson.databind.ObjectMapper()
                                        .createObjectNode()
                                        .put("b", 2)),
                        new Parcel(null, null, null, null, null, null, null));
    }
}
