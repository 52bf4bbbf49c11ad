/** A function that keeps its answers. Once it has `most` of them, it starts again. */
export function remembered<Answer>(make: (key: string) => Answer, most: number): (key: string) => Answer {
  const answers = new Map<string, Answer>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    if (answers.size >= most) answers.clear();
    const answer = make(key);
    answers.set(key, answer);
    return answer;
  };
}
