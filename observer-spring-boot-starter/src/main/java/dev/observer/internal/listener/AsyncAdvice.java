package dev.observer.internal.listener;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

/** Gets round the advice behind {@code @Async}, which returns before the work is done and keeps a failure to itself. */
final class AsyncAdvice {
    private AsyncAdvice() {}

    /** The bean itself if it has no such advice, or else a second proxy of its target with all the other advice. */
    @SuppressWarnings("ReferenceEquality")
    static Object without(Object bean) {
        if (!(bean instanceof Advised proxy)) {
            return bean;
        }
        Object target = AopProxyUtils.getSingletonTarget(bean);
        Object plainTarget = target == null ? null : without(target);
        Advisor[] others = Arrays.stream(proxy.getAdvisors())
                .filter(advisor -> !(advisor.getAdvice() instanceof AsyncExecutionInterceptor))
                .toArray(Advisor[]::new);
        if (others.length == proxy.getAdvisorCount() && plainTarget == target) {
            return bean;
        }
        ProxyFactory copy = new ProxyFactory(proxy.getProxiedInterfaces());
        if (plainTarget == null) {
            copy.setTargetSource(proxy.getTargetSource());
        } else {
            copy.setTarget(plainTarget);
        }
        copy.setProxyTargetClass(proxy.isProxyTargetClass());
        copy.setExposeProxy(proxy.isExposeProxy());
        copy.setPreFiltered(proxy.isPreFiltered());
        copy.addAdvisors(others);
        return copy.getProxy(bean.getClass().getClassLoader());
    }

    /** Whether the advice is in the method's own code, where nothing gets round it. AspectJ moves the body to such a method. */
    static boolean isWoven(Method method, BeanFactory beans) {
        return beans.containsBean(TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME)
                && Arrays.stream(method.getDeclaringClass().getDeclaredMethods())
                        .anyMatch(other -> other.getName().startsWith(method.getName() + "_aroundBody"));
    }
}
