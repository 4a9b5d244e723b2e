package dev.observer.sample;

import dev.observer.ChangeContextProvider;
import java.util.Map;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

@SpringBootApplication
@EnableCaching
public class ShopApplication {

    public static void main(String[] arguments) {
        SpringApplication.run(ShopApplication.class, arguments);
    }

    /** A few writes in a new shop, so that the log has something to show. */
    @Bean
    ApplicationRunner firstOrders(Orders orders) {
        return arguments -> {
            if (orders.isEmpty()) {
                Order order = orders.place(new NewOrder("first customer", "tea", 2, "gift wrap"));
                orders.pay(order.id());
            }
        };
    }

    @Bean
    CacheManager cacheManager() {
        return new ConcurrentMapCacheManager();
    }

    /** The shop has no login, so each change is put down to the request that made it. */
    @Bean
    ChangeContextProvider who() {
        return () -> RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                ? Map.of(
                        "who",
                        current.getRequest().getMethod() + " "
                                + current.getRequest().getRequestURI())
                : Map.of();
    }
}
