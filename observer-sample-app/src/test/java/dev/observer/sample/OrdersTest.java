package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.messaging.Inbox;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The rules of the shop's API. */
class OrdersTest {
    private static Shop shop;
    private static Orders orders;

    @BeforeAll
    static void open(@TempDir Path folder) {
        shop = new Shop(folder, 0);
        orders = shop.bean(Orders.class);
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    private static long order(String customer) {
        return orders.place(new NewOrder(customer, "cocoa", 1, "a note")).id();
    }

    private static int pay(long id, String key) throws Exception {
        return shop.post("payments", "{\"order\": " + id + "}", key).statusCode();
    }

    private static int ship(long id) throws Exception {
        return shop.request("PUT", "orders/" + id + "/status/SHIPPED", "").statusCode();
    }

    @Test
    void anOrderIsPaidAndThenShippedAndNeverGoesBack() throws Exception {
        long id = order("ann");
        assertThat(ship(id)).isEqualTo(409);
        assertThat(orders.get(id).status()).isEqualTo(Order.NEW);
        assertThat(pay(id, "ann's")).isEqualTo(202);
        assertThat(List.of(ship(id), ship(id))).containsOnly(200);

        assertThat(pay(id, "ann's")).isEqualTo(200);
        assertThat(pay(id, "ann's second")).isEqualTo(409);
        assertThat(shop.bean(Inbox.class).find("ann's second")).isEmpty();
        shop.bean(Inbox.class).accept("ann's late", new Payments.Payment(id));
        shop.awaitDelivery();
        assertThat(orders.get(id).status()).isEqualTo(Order.SHIPPED);
    }

    @Test
    void aDeletedOrdersPaymentReachesNoOtherOrder() throws Exception {
        long deleted = order("bob");
        shop.writeFromOutside("DELETE FROM orders WHERE id = " + deleted);
        long next = order("cy");

        assertThat(next).isGreaterThan(deleted);
        assertThat(pay(deleted, "bob's")).isEqualTo(404);
        assertThat(orders.get(next).status()).isEqualTo(Order.NEW);
    }

    @Test
    void theMigrationLeavesOrdersAndProductsAsTheyWere() throws Exception {
        order("di");
        shop.awaitDelivery();
        String before = shop.get("orders") + shop.get("products");

        assertThat(shop.post("demonstrations/migration", "").statusCode()).isEqualTo(200);
        assertThat(shop.get("orders") + shop.get("products")).isEqualTo(before).contains("a note");
    }

    @Test
    void theIndexFollowsAnOrderAndItsProduct() throws Exception {
        long id = order("eve");
        shop.writeFromOutside("UPDATE orders SET customer = 'Evelyn', product = 'coffee' WHERE id = " + id);
        assertThat(shop.get("orders/search?word=evelyn")).isEqualTo("[" + id + "]");
        assertThat(shop.get("orders/search?word=kenya")).isEqualTo("[" + id + "]");

        shop.writeFromOutside("UPDATE products SET description = 'beans from Peru' WHERE code = 'coffee'");
        assertThat(shop.get("orders/search?word=peru")).isEqualTo("[" + id + "]");
        assertThat(shop.get("orders/search?word=kenya")).isEqualTo("[]");

        shop.writeFromOutside("DELETE FROM orders WHERE id = " + id);
        assertThat(shop.get("orders/search?word=peru")).isEqualTo("[]");
    }

    @Test
    void aChangeOfStockReindexesNothing() throws Exception {
        long id = order("fay");
        shop.awaitDelivery();
        shop.bean(JdbcTemplate.class).update("UPDATE search_index SET words = 'untouched' WHERE order_id = ?", id);

        shop.writeFromOutside("UPDATE products SET stock = stock + 1");
        assertThat(shop.get("orders/search?word=untouched")).isEqualTo("[" + id + "]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POST | orders | {"customer": "a", "product": "tea", "quantity": 1.9} | 400 | quantity must be a whole number
            POST | orders | {"customer": "a", "product": "tea", "quantity": "1.9"} | 400 | quantity must be a whole number
            POST | orders | {"customer": "a", "product": "tea", "quantity": 3000000000} | 400 | not too large
            POST | orders | {"customer": "a", "product": "tea"} | 400 | quantity must be
            POST | orders | {"customer": "a", "product": "tea", "quantity": 0} | 400 | 1 or more
            POST | orders | {"customer": "a", "product": "tea", "quantity": 99999} | 409 | tea left
            POST | orders | {"customer": " ", "product": "tea", "quantity": 1} | 400 | needs a customer
            POST | orders | {"customer": [], "product": "tea", "quantity": 1} | 400 | customer must be text
            POST | orders | {"customer": "a\\u0000b", "product": "tea", "quantity": 1} | 400 | no NUL
            POST | orders | {"customer": "a", "quantity": 1} | 400 | no such product
            POST | orders | [] | 400 | JSON object
            POST | orders | '' | 400 | JSON object
            PUT | orders/1/note | {"note": "LONG"} | 400 | at most 200
            PUT | orders/1/note | {} | 400 | note is missing
            PUT | orders/999/note | {"note": "a"} | 404 | no order 999
            PUT | orders/one/note | {"note": "a"} | 400 | one
            PUT | orders/1/status/NEW | '' | 400 | Only the status SHIPPED
            PUT | orders/999/status/SHIPPED | '' | 404 | no order 999
            POST | payments | {"order": 1.5} | 400 | order must be a whole number
            POST | payments | {} | 400 | order must be
            POST | payments | {"order": 999} | 404 | no order 999
            GET | orders/search | '' | 400 | word
            GET | orders/search?word= | '' | 400 | empty
            GET | events?after=yesterday | '' | 400 | id of an event
            """)
    void refusesBadInputWithItsCause(String method, String path, String json, int status, String cause)
            throws Exception {
        List<Order> before = orders.all();
        HttpResponse<String> response = shop.request(method, path, json.replace("LONG", "x".repeat(201)));

        assertThat(response.body()).contains(cause);
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(orders.all()).isEqualTo(before);
    }
}
