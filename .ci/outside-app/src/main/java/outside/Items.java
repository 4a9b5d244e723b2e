package outside;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.DatabaseObserver;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Fails the start unless typed listeners have heard the row that the migration inserted. */
@Component
class Items implements ApplicationRunner {
    private final Set<String> heard = ConcurrentHashMap.newKeySet();
    private final DatabaseObserver observer;

    Items(DatabaseObserver observer) {
        this.observer = observer;
    }

    @ChangeListener(durable = "items")
    void follow(Change<Item> change) {
        heard.add(change.operation() + " " + change.after());
    }

    @ChangeListener(snapshot = true)
    void load(Change<Item> change) {
        heard.add(change.operation() + " " + change.after());
    }

    @Override
    public void run(ApplicationArguments arguments) {
        Assert.state(observer.awaitDelivery(Duration.ofSeconds(60)), "delivery");
        Assert.state(heard.equals(Set.of("INSERT 0 null", "SNAPSHOT 0 null")), "typed listeners heard " + heard);
    }
}
