package dev.observer.sample;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class ShopApplication {

    public static void main(String[] arguments) {
        SpringApplication.run(ShopApplication.class, arguments);
    }

    /** A few writes, so that the log has something to show. */
    @Bean
    ApplicationRunner firstOrders(Orders orders) {
        return arguments -> {
            Order order = orders.place(new NewOrder("first customer", "tea", 2));
            orders.setStatus(order.id(), Order.Status.PAID);
        };
    }
}
