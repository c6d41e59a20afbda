// The parts that the dashboard uses of the two libraries that index.html loads.

declare class uPlot {
  constructor(options: object, data: (number | null | undefined)[][], parent: HTMLElement);
  static tzDate(date: Date, zone: string): Date;
  static paths: { bars(options: object): unknown };
  setData(data: (number | null | undefined)[][]): void;
  setSize(size: { width: number; height: number }): void;
  destroy(): void;
}

declare namespace dagre {
  namespace graphlib {
    class Graph {
      setGraph(options: object): void;
      setNode(name: string, size: { width: number; height: number }): void;
      setEdge(from: string, to: string, label: object): void;
      graph(): { width: number; height: number };
      node(name: string): { x: number; y: number };
      edge(from: string, to: string): { points: { x: number; y: number }[] };
    }
  }
  function layout(graph: graphlib.Graph): void;
}

interface JSON {
  rawJSON(text: string): unknown;
}
