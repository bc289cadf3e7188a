% Writes the MATLAB samples beside this script. Run it in this folder: octave make.m
expression = [1.5 2; NaN 5; 4 6];
geneNames = {'miR-1'; 'miR-2'; 'let-7a'};
sampleNames = ['007'; 'NA '];
group = {'case', 'case'};
y = [1; 0];
alpha = 5;
save -v7 workspace.mat expression geneNames sampleNames group y alpha
data.values = sparse(expression);
data.genes = geneNames;
other = eye(4);
other = full(other);
save -v7 struct.mat data other
expression = magic(3);
save -v7 square.mat expression geneNames
