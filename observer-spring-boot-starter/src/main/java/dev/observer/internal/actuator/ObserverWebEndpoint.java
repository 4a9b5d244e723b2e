package dev.observer.internal.actuator;

import dev.observer.internal.durable.admin.ConsumerAdmin;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.lang.Nullable;

/** The endpoint over HTTP: it shows values by who is asking, and answers a refusal with a status and its cause. */
@EndpointWebExtension(endpoint = ObserverEndpoint.class)
@SuppressWarnings("deprecation") // Boot 3 takes only Spring's own @Nullable to mean that a parameter is optional.
public final class ObserverWebEndpoint {

    private final ObserverEndpoint endpoint;

    public ObserverWebEndpoint(ObserverEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    @ReadOperation
    public WebEndpointResponse<Map<String, ?>> consumer(
            SecurityContext user,
            @Selector String consumer,
            @Nullable String afterId,
            @Nullable String limit,
            @Nullable String dataSource) {
        return answer(() -> endpoint.find(consumer, dataSource).describe(afterId, limit, endpoint.showsValuesTo(user)));
    }

    @WriteOperation
    public WebEndpointResponse<Map<String, ?>> act(
            @Selector String consumer,
            @Nullable String action,
            @Nullable String id,
            @Nullable String from,
            @Nullable String tables,
            @Nullable String dataSource) {
        return answer(() -> endpoint.act(consumer, action, id, from, tables, dataSource));
    }

    @DeleteOperation
    public WebEndpointResponse<Map<String, ?>> remove(@Selector String consumer, @Nullable String dataSource) {
        return answer(() -> endpoint.remove(consumer, dataSource));
    }

    private static WebEndpointResponse<Map<String, ?>> answer(Supplier<Map<String, ?>> operation) {
        try {
            return new WebEndpointResponse<>(operation.get(), WebEndpointResponse.STATUS_OK);
        } catch (ConsumerAdmin.NotFoundException unknown) {
            return error(unknown, WebEndpointResponse.STATUS_NOT_FOUND);
        } catch (IllegalArgumentException refused) {
            return error(refused, WebEndpointResponse.STATUS_BAD_REQUEST);
        } catch (DataAccessResourceFailureException unreachable) {
            return error(unreachable, WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
        }
    }

    private static WebEndpointResponse<Map<String, ?>> error(RuntimeException cause, int status) {
        return new WebEndpointResponse<>(Map.of("error", String.valueOf(cause.getMessage())), status);
    }
}
