package outside;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.DatabaseObserver;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Fails the start unless each kind of listener got the migration's row as Hibernate reads it. */
@Component
@ConditionalOnClass(name = "org.hibernate.Session")
class Purchases implements ApplicationRunner {
    private final Map<String, String> heard = new ConcurrentHashMap<>();
    private final DatabaseObserver observer;
    private final EntityManager entities;

    Purchases(DatabaseObserver observer, EntityManager entities) {
        this.observer = observer;
        this.entities = entities;
    }

    @ChangeListener
    void live(Change<Purchase> change) {
        heard.put("live", change.after().toString());
    }

    @ChangeListener(durable = "purchases")
    void follow(Change<Purchase> change) {
        heard.put("durable", change.after().toString());
    }

    @ChangeListener(snapshot = true)
    void load(Change<Purchase> change) {
        heard.put("snapshot", change.after().toString());
    }

    @Override
    public void run(ApplicationArguments arguments) {
        Assert.state(observer.awaitDelivery(Duration.ofSeconds(60)), "delivery");
        String read = entities.find(Purchase.class, 0L).toString();
        Assert.state(
                heard.equals(Map.of("live", read, "durable", read, "snapshot", read)),
                "Hibernate read " + read + ", but listeners heard " + heard);
    }
}
