package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.Operation;
import dev.observer.support.Backend;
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
            return id + " " + status + " " + secret + " " + (parent == null ? null : parent.id);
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
                "CREATE TABLE order_line (id INTEGER PRIMARY KEY, note TEXT)");
        Orders orders = new Orders();
        TestApp app = start(orders, "observer.tables=");
        app.execute(
                "INSERT INTO orders VALUES (1, 'NEW', 'cba', 1)",
                "UPDATE orders SET state = 'PAID'",
                "UPDATE orders SET state = 'SENT'",
                "DELETE FROM orders",
                "INSERT INTO order_line VALUES (1, NULL)",
                "INSERT INTO order_line VALUES (2, 'gift')");
        app.awaitDelivery();

        assertThat(orders.all)
                .containsExactly(
                        "INSERT null > 1 NEW abc 1 {id=1}",
                        "UPDATE 1 NEW abc 1 > 1 PAID abc 1 {id=1}",
                        "UPDATE 1 PAID abc 1 > 1 SENT abc 1 {id=1}",
                        "DELETE 1 SENT abc 1 > null {id=1}");
        assertThat(orders.paid).containsExactly(1L);
        assertThat(orders.rows)
                .containsExactly(new OrderLine(1, Optional.empty()), new OrderLine(2, Optional.of("gift")));
    }

    record Customer(long id, String email) {}

    static class Customers {
        final List<Customer> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(durable = "crm")
        void on(Change<Customer> change) {
            heard.add(change.after());
        }
    }

    @Test
    void refusesAPropertyThatMatchesNoColumnUnlessThatIsExcluded() {
        database.execute("CREATE TABLE customer (id INTEGER PRIMARY KEY, mail TEXT)");
        assertThatThrownBy(() -> start(new Customers()))
                .hasStackTraceContaining("has no column \"email\". Did you mean \"mail\"?");

        database.execute("ALTER TABLE customer ADD COLUMN email TEXT");
        Customers customers = new Customers();
        TestApp app = start(customers, "observer.exclude-columns=customer.email");
        app.execute("INSERT INTO customer VALUES (1, 'a', 'b')");
        app.awaitDelivery();
        assertThat(customers.heard).containsExactly(new Customer(1, null));
    }

    @Test
    void failsOnEachRowOfALaterTableThatLacksAColumn() {
        Customers customers = new Customers();
        TestApp app = start(customers);
        app.execute(
                "CREATE TABLE customer (id INTEGER PRIMARY KEY, mail TEXT)", "INSERT INTO customer VALUES (1, 'a')");

        app.awaitState("crm", DurableConsumers.State.RETRYING);
        assertThat(customers.heard).isEmpty();
    }

    @Test
    void aBacklogFollowsARenamedColumn() {
        assertThat(backlogAcross(
                        "ALTER TABLE customer RENAME COLUMN mail TO address",
                        "ALTER TABLE customer ADD COLUMN mail TEXT",
                        "ALTER TABLE customer RENAME COLUMN address TO email"))
                .containsExactly(new Customer(1, "ann@example.org"));
    }

    @Test
    void aBacklogDoesNotTakeADroppedColumnForItsSuccessor() {
        String[] replace = backend == Backend.SQLITE
                ? new String[] {"ALTER TABLE customer DROP COLUMN mail", "ALTER TABLE customer ADD COLUMN email TEXT"}
                : new String[] {"ALTER TABLE customer DROP COLUMN mail, ADD COLUMN email TEXT"};
        assertThat(backlogAcross(replace)).containsExactly(new Customer(1, null));
    }

    @Test
    void aBacklogHasNullForAColumnThatWasAddedLater() {
        assertThat(backlogAcross("ALTER TABLE customer ADD COLUMN email TEXT")).containsExactly(new Customer(1, null));
    }

    @Test
    void aBacklogWaitsWhereARebuildMayHaveRenamedAColumn() {
        Customers customers = new Customers();
        leaveBacklog("DROP TABLE customer", "CREATE TABLE customer (id INTEGER PRIMARY KEY, email TEXT)");

        start(customers).awaitState("crm", DurableConsumers.State.RETRYING);
        assertThat(customers.heard).isEmpty();
    }

    private void leaveBacklog(String... migration) {
        database.execute("CREATE TABLE customer (id INTEGER PRIMARY KEY, mail TEXT)");
        try (TestApp app = start(new Customers(), "observer.consumers.exclude=crm")) {
            app.execute("INSERT INTO customer VALUES (1, 'ann@example.org')");
            app.execute(migration);
            app.awaitDelivery();
        }
    }

    private List<Customer> backlogAcross(String... migration) {
        leaveBacklog(migration);
        Customers customers = new Customers();
        start(customers).awaitDelivery();
        return customers.heard;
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
