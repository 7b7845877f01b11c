import { Component, type ReactNode } from "react";
import { ErrorNote } from "./Status";

/** Keeps a fault in one part from blanking the window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: unknown }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (error === null) return this.props.children;
    return <ErrorNote error={error} onRetry={() => this.setState({ error: null })} className="m-auto p-4" />;
  }
}
